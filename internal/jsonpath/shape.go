package jsonpath

import (
	"slices"
	"sync"
)

// Shape is the set of paths wanted from every record, compiled into one tree that steers the walk.
type Shape struct {
	paths    []Path
	targets  []target // by path
	root     *node
	nodes    int
	width    int // cells in a record
	prefixed []string
	hidden   []string
	walkers  sync.Pool
}

// target says where the walk leaves a path's value. A cell is one of the spans that are noted for each record, and
// cell 0 is the record itself.
type target struct {
	cell int
	// walked counts the steps that lead to the cell; exact is set if that is the whole path.
	walked int
	exact  bool
}

// node is a value that some path passes through or ends at.
type node struct {
	id       int
	cell     int // or noCell
	members  map[string]*node
	elements map[int]*node
}

const noCell = -1

func (n *node) isRoot() bool { return n.id == 0 }

// readsMembers is always true of the root, whose members are the page's fields.
func (n *node) readsMembers() bool { return n.members != nil || n.isRoot() }

// NewShape compiles paths. A Cursor gives their values by their index in paths.
func NewShape(paths []Path) *Shape {
	s := &Shape{paths: paths}
	s.ExpectPrefixesOf(paths...)
	s.root = s.newNode()
	s.root.cell, s.width = 0, 1
	for _, p := range paths {
		n, walked := s.root, p.walkable()
		for _, st := range p.steps[:walked] {
			n = s.child(n, st)
		}
		if n.cell == noCell {
			n.cell = s.width
			s.width++
		}
		exact := walked == len(p.steps) && p.query == ""
		s.targets = append(s.targets, target{cell: n.cell, walked: walked, exact: exact})
	}
	s.walkers.New = func() any { return &walker{shape: s, keys: make([]keyCache, s.nodes)} }
	return s
}

// PrefixedNames lists the XML names that the shape's paths write with a prefix. The shape may be nil.
func (s *Shape) PrefixedNames() []string {
	if s == nil {
		return nil
	}
	return s.prefixed
}

// ExpectPrefixesOf adds to PrefixedNames those of paths that are read from the same documents in another way.
// It must be called before the shape is used.
func (s *Shape) ExpectPrefixesOf(paths ...Path) {
	for _, p := range paths {
		s.prefixed = append(s.prefixed, p.PrefixedNames()...)
	}
}

// HiddenNames lists the paths of the XML elements whose text must not become part of another's. The shape may be nil.
func (s *Shape) HiddenNames() []string {
	if s == nil {
		return nil
	}
	return s.hidden
}

// Hide adds to HiddenNames. It must be called before the shape is used.
func (s *Shape) Hide(names ...string) { s.hidden = append(s.hidden, names...) }

// walkable counts the leading steps whose meaning does not depend on what comes later in the document.
func (p Path) walkable() int {
	if p.xml {
		if len(p.steps) == 0 || p.steps[0].isIndex || IsXMLText(p.steps[0].key) {
			return 0
		}
		return 1
	}
	if n := slices.IndexFunc(p.steps, step.fromEnd); n >= 0 {
		return n
	}
	return len(p.steps)
}

func (s *Shape) newNode() *node {
	s.nodes++
	return &node{id: s.nodes - 1, cell: noCell}
}

func (s *Shape) child(parent *node, st step) *node {
	if parent.members == nil {
		parent.members, parent.elements = map[string]*node{}, map[int]*node{}
	}
	n := parent.members[st.key]
	if n == nil {
		n = s.newNode()
		parent.members[st.key] = n
	}
	leadingZero := len(st.key) > 1 && st.key[0] == '0'
	if st.isIndex && !leadingZero {
		parent.elements[st.index] = n
	}
	return n
}

func (s *Shape) walker() *walker {
	w, _ := s.walkers.Get().(*walker)
	w.pass++
	w.fields, w.err = w.fields[:0], nil
	return w
}

func (w *walker) release() {
	w.data, w.cells = nil, nil
	w.shape.walkers.Put(w)
}

var noPaths = NewShape(nil)
