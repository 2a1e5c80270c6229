package condition

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/config"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonvalue"
)

// Condition is a compiled config.Condition. It is safe for concurrent use.
type Condition struct {
	settings config.Condition
	// header is the name of the header that the path reads, or "" if it reads path in the body.
	header string
	path   jsonpath.Path
	xml    bool
	bounds []bound
}

// Compile parses a valid condition. xml says that the documents it will read were converted from XML.
func Compile(settings config.Condition, xml bool) (*Condition, error) {
	header, err := config.HeaderName(settings.Path)
	if err != nil {
		return nil, err
	}
	c := &Condition{settings: settings, header: header, xml: xml, bounds: parseBounds(settings)}
	if header == "" {
		c.path, err = jsonpath.Parse(settings.Path)
	}
	if xml {
		c.path = c.path.ForXML()
	}
	return c, err
}

// CompileAll compiles a list of conditions.
func CompileAll(list []config.Condition, xml bool) ([]*Condition, error) {
	var compiled []*Condition
	for _, settings := range list {
		c, err := Compile(settings, xml)
		if err != nil {
			return nil, err
		}
		compiled = append(compiled, c)
	}
	return compiled, nil
}

// Settings returns the condition as the user wrote it.
func (c *Condition) Settings() config.Condition { return c.settings }

// Path returns the path into a body or a record.
func (c *Condition) Path() jsonpath.Path { return c.path }

// MetByValue reports whether the JSON text found at Path meets the condition. A missing value is nil.
// The error is ErrIncomparable, with false, if a comparison meets a value of another kind than its bound.
func (c *Condition) MetByValue(value []byte) (bool, error) { return c.test(gjson.ParseBytes(value)) }

func (c *Condition) test(value gjson.Result) (bool, error) {
	switch c.settings.Is {
	case config.IsMissing:
		return value.Type == gjson.Null, nil
	case config.IsPresent:
		return value.Type != gjson.Null, nil
	case config.IsEmpty:
		// A misspelt path must not pass for an empty value.
		return value.Exists() && jsonvalue.IsEmpty(value), nil
	}
	if c.xml {
		value = jsonvalue.XMLScalar(value)
	}
	switch {
	case c.settings.Equals != nil:
		return value.Exists() && jsonvalue.Text(value) == *c.settings.Equals, nil
	case value.Type == gjson.Null:
		return false, nil
	case c.settings.Contains != nil:
		return contains(value, *c.settings.Contains), nil
	}
	return withinBounds(jsonvalue.Text(value), c.bounds)
}

// contains looks in an object or a list both as it was sent and in its compact spelling,
// so that the server's choice of spaces and escapes hides nothing.
func contains(value gjson.Result, wanted string) bool {
	if strings.Contains(jsonvalue.Text(value), wanted) {
		return true
	}
	return value.Type == gjson.JSON && bytes.Contains(jsonpath.AppendCompact(nil, jsonpath.Raw(value)), []byte(wanted))
}

// String describes the condition for a message.
func (c *Condition) String() string {
	s := c.settings
	var parts []string
	if s.Status != 0 {
		parts = append(parts, fmt.Sprintf("the status is %d", s.Status))
	}
	if s.Is != "" {
		parts = append(parts, fmt.Sprintf("%q is %s", s.Path, s.Is))
	}
	if s.Equals != nil {
		parts = append(parts, fmt.Sprintf("%q equals %q", s.Path, *s.Equals))
	}
	if s.Contains != nil {
		parts = append(parts, fmt.Sprintf("%q contains %q", s.Path, *s.Contains))
	}
	if s.GreaterThan != nil {
		parts = append(parts, fmt.Sprintf("%q is greater than %s", s.Path, *s.GreaterThan))
	}
	if s.LessThan != nil {
		parts = append(parts, fmt.Sprintf("%q is less than %s", s.Path, *s.LessThan))
	}
	return strings.Join(parts, " and ")
}
