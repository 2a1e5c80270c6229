package jsonpath

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// Path finds a value in a JSON document. The zero Path is the root.
type Path struct {
	text string
	// literal is text, unless that is one plain name. A top-level field called exactly so, such as
	// "@odata.nextLink", wins over the path's own meaning.
	literal string
	steps   []step
	// query is what follows the plain steps, left to gjson.
	query string
	xml   bool
}

// step is a member's name, which in an array counts as an index if it is a number.
type step struct {
	key     string
	index   int
	isIndex bool
}

func keyStep(key string) step {
	n, err := strconv.ParseUint(key, 10, 31)
	return step{key: key, index: int(n), isIndex: err == nil}
}

func (s step) fromEnd() bool { return s.index < 0 }

// Field is the path of the member with exactly this name.
func Field(name string) Path {
	return Path{text: Escape(name), steps: []step{keyStep(name)}}
}

// Escape spells Field(name) as text.
func Escape(name string) string {
	if name == "" {
		return "$['']"
	}
	return gjson.Escape(name)
}

func (p Path) String() string { return p.text }

// IsRoot reports whether the path is the whole document.
func (p Path) IsRoot() bool { return len(p.steps) == 0 && p.query == "" }

// Parent splits off the last of the path's plain names.
func (p Path) Parent() (parent Path, name string) {
	n := len(p.steps) - 1
	if n < 0 {
		return Path{}, ""
	}
	return Path{steps: p.steps[:n], xml: p.xml}, p.steps[n].key
}

// Get reads the path in a valid document. The result shares doc's memory.
func (p Path) Get(doc []byte) gjson.Result {
	value := gjson.Parse(view(doc))
	if field := p.literalIn(value); field.Exists() {
		return field
	}
	return p.from(value, 0)
}

// literalIn returns the object's field that is spelt like the whole path, if it has one.
func (p Path) literalIn(object gjson.Result) gjson.Result {
	if p.literal == "" {
		return gjson.Result{}
	}
	return member(object, p.literal)
}

// from applies the steps from the nth on, then the query.
func (p Path) from(value gjson.Result, n int) gjson.Result {
	for _, s := range p.steps[n:] {
		if p.xml {
			value = s.inXML(value)
		} else {
			value = s.in(value)
		}
	}
	switch {
	case p.query == "" || !value.Exists():
		return value
	case p.xml && p.query[0] == '#' && !value.IsArray():
		return gjson.Get("["+value.Raw+"]", p.query)
	case value.Type != gjson.JSON && !strings.ContainsAny(p.query[:1], "@[{!"):
		// gjson would look for JSON inside a string.
		return gjson.Result{}
	}
	return gjson.Get(value.Raw, p.query)
}

func (s step) in(value gjson.Result) gjson.Result {
	switch {
	case !value.IsArray():
		return member(value, s.key)
	case !s.isIndex:
		return gjson.Result{}
	case s.fromEnd():
		n := int(gjson.Get(value.Raw, "#").Int()) + s.index
		if n < 0 {
			return gjson.Result{}
		}
		return gjson.Get(value.Raw, strconv.Itoa(n))
	}
	return gjson.Get(value.Raw, s.key)
}

func member(object gjson.Result, name string) (found gjson.Result) {
	if object.IsObject() {
		object.ForEach(func(key, value gjson.Result) bool {
			if key.Str == name {
				found = value
			}
			return key.Str != name
		})
	}
	return found
}

// Settable reports whether the path names one place that Set can write.
func (p Path) Settable() bool {
	for _, s := range p.steps {
		if s.fromEnd() || s.key == "" {
			return false
		}
	}
	return p.query == "" && len(p.steps) > 0
}

// Set returns a copy of doc with the JSON text raw at the path.
func (p Path) Set(doc, raw []byte) ([]byte, error) {
	if !p.Settable() {
		return nil, errors.New("the path does not name one field")
	}
	steps := p.steps
	if p.literalIn(gjson.ParseBytes(doc)).Exists() {
		steps = []step{{key: p.literal}}
	}
	names := make([]string, len(steps))
	for i, s := range steps {
		names[i] = strings.ReplaceAll(gjson.Escape(s.key), ":", `\:`)
	}
	out, err := sjson.SetRawBytes(doc, strings.Join(names, "."), raw)
	if err != nil {
		return nil, fmt.Errorf("setting %s: %w", p, err)
	}
	return out, nil
}

// view and viewBytes convert without copying; neither side may be written while the other is in use.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func viewBytes(s string) []byte {
	if s == "" {
		return nil
	}
	return unsafe.Slice(unsafe.StringData(s), len(s))
}
