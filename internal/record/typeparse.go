package record

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// maxTypeDepth is far past any real type, and keeps recursion shallow.
const maxTypeDepth = 32

// ParseType reads a ClickHouse type or one of its usual aliases, and refuses one that we cannot load.
func ParseType(text string) (*Type, error) {
	t, err := parseType(text, 0)
	if err != nil {
		return nil, fmt.Errorf("type %q: %w", text, err)
	}
	return t, nil
}

// MustParseType is ParseType for a name that the program itself wrote. It panics if that is not valid.
func MustParseType(text string) *Type {
	t, err := ParseType(text)
	if err != nil {
		panic(err)
	}
	return t
}

func parseType(text string, depth int) (*Type, error) {
	if depth > maxTypeDepth {
		return nil, fmt.Errorf("it is nested deeper than the limit of %d levels", maxTypeDepth)
	}
	name, rest, opened := strings.Cut(strings.TrimSpace(text), "(")
	var arguments []string
	if opened {
		inside, closed := strings.CutSuffix(rest, ")")
		var balanced bool
		arguments, balanced = SplitOutside(inside, ',')
		if !closed || !balanced {
			return nil, errors.New("its parentheses or quotes do not match")
		}
	}
	name = strings.Join(strings.Fields(name), " ")
	key := strings.ToLower(name)
	if alias, ok := aliases[key]; ok {
		key = alias
	}
	if k, ok := containers[key]; ok {
		return containerType(k, arguments, depth)
	}
	return scalarType(name, key, arguments)
}

// SplitOutside cuts ClickHouse text at each separator that is outside quotes and brackets. It trims
// the parts, and reports whether all quotes and brackets were closed.
func SplitOutside(text string, separator byte) (parts []string, balanced bool) {
	if strings.TrimSpace(text) == "" {
		return nil, true
	}
	start, depth, mark := 0, 0, byte(0)
	for i := 0; i < len(text) && depth >= 0; i++ {
		switch c := text[i]; {
		case mark != 0 && c == '\\':
			i++
		case mark != 0:
			if c == mark {
				mark = 0
			}
		case c == '\'' || c == '`' || c == '"':
			mark = c
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case c == separator && depth == 0:
			parts = append(parts, strings.TrimSpace(text[start:i]))
			start = i + 1
		}
	}
	return append(parts, strings.TrimSpace(text[start:])), depth == 0 && mark == 0
}

var escapes = map[byte]byte{'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', '0': 0, 'a': '\a', 'v': '\v'}

// CutQuoted reads the quoted name or string that text starts with.
func CutQuoted(text string) (value, rest string, ok bool) {
	if text == "" || !strings.ContainsAny(text[:1], "'`\"") {
		return "", text, false
	}
	var b []byte
	for i := 1; i < len(text); i++ {
		c := text[i]
		switch {
		case c == text[0] && strings.HasPrefix(text[i+1:], text[:1]):
			i++
		case c == text[0]:
			return string(b), strings.TrimSpace(text[i+1:]), true
		case c == '\\' && i+1 < len(text):
			i++
			c = text[i]
			if n, err := strconv.ParseUint(text[i+1:min(i+3, len(text))], 16, 8); c == 'x' && err == nil {
				c, i = byte(n), i+2
			} else if control, ok := escapes[c]; ok {
				c = control
			}
		}
		b = append(b, c)
	}
	return "", text, false
}

type container struct {
	kind  kind
	name  string
	arity int // 0 for any
	// usage says what it takes, for an error.
	usage string
}

var containers = map[string]container{
	"nullable":       {kindNullable, "Nullable", 1, "one type, as in Nullable(String)"},
	"lowcardinality": {kindLowCardinality, "LowCardinality", 1, "one type, as in LowCardinality(String)"},
	"array":          {kindArray, "Array", 1, "one type, as in Array(String)"},
	"map":            {kindMap, "Map", 2, "two types, as in Map(String, Int64)"},
	"tuple":          {kindTuple, "Tuple", 0, "one type or more, as in Tuple(id Int64, name String)"},
}

func containerType(c container, arguments []string, depth int) (*Type, error) {
	wrongCount := c.arity != 0 && len(arguments) != c.arity
	if len(arguments) == 0 || wrongCount {
		return nil, fmt.Errorf("%s takes %s", c.name, c.usage)
	}
	t := &Type{kind: c.kind, name: c.name}
	seen := map[string]bool{}
	for _, argument := range arguments {
		if name, rest, named := cutElementName(argument); named && c.kind == kindTuple {
			if seen[name] || name == "" {
				return nil, fmt.Errorf("the element name %q is empty or repeated", name)
			}
			seen[name] = true
			t.names = append(t.names, name)
			argument = rest
		}
		inner, err := parseType(argument, depth+1)
		if err != nil {
			return nil, err
		}
		t.inner = append(t.inner, inner)
	}
	return t, t.checkInner()
}

var namedElement = regexp.MustCompile(`(?s)^([A-Za-z_]\w*)\s+([A-Za-z].*)$`)

func cutElementName(argument string) (name, rest string, named bool) {
	if name, rest, quoted := CutQuoted(argument); quoted {
		return name, rest, true
	}
	match := namedElement.FindStringSubmatch(argument)
	if _, alias := aliases[strings.ToLower(argument)]; match == nil || alias {
		return "", argument, false
	}
	return match[1], match[2], true
}

func (t *Type) checkInner() error {
	first := t.inner[0]
	switch {
	case t.names != nil && len(t.names) != len(t.inner):
		return errors.New("name all the elements of a Tuple, or none")
	case t.kind == kindNullable && first.kind == kindLowCardinality:
		return fmt.Errorf("write LowCardinality(Nullable(%s))", first.scalar())
	case t.kind == kindNullable && first.kind >= kindNullable:
		return fmt.Errorf(`ClickHouse has no Nullable(%s). For a missing or null value give the column a default, `+
			`such as "[]" or "{}"`, first.name)
	case t.kind == kindLowCardinality && !first.suitsDictionary():
		return fmt.Errorf("ClickHouse has no LowCardinality(%s)", first)
	case t.kind == kindMap && !first.suitsMapKey():
		return fmt.Errorf("%s cannot be the key of a Map", first)
	}
	return nil
}

func (t *Type) suitsMapKey() bool { return !t.Nullable() && !t.IsComposite() }

func (t *Type) suitsDictionary() bool {
	k := t.scalar().kind
	unsupported := k == kindDecimal || k == kindDateTime64 || k == kindEnum
	return t.kind != kindLowCardinality && !t.IsComposite() && !unsupported
}
