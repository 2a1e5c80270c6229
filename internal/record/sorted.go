package record

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
)

// This file gives a value a form that does not depend on the order of the entries in its maps, both from a block and
// in SQL, with the same bytes in the RowBinary format. In it, a Map is a sorted array of strings, one for each entry.

// HoldsMap reports whether a Map occurs in the type.
func (t *Type) HoldsMap() bool {
	return t.kind == kindMap || slices.ContainsFunc(t.inner, (*Type).HoldsMap)
}

// SortedSQL is an expression for the sorted form of a value of this type.
func (t *Type) SortedSQL(value string) string {
	if !t.HoldsMap() {
		return value
	}
	// The length of the type's name differs at each level, which keeps the parameters of nested lambdas apart.
	inner := fmt.Sprint("_pagehouse_", len(t.String()))
	switch t.kind {
	case kindMap:
		entry := fmt.Sprintf("formatRow('RowBinary', %s_key, %s)", inner, t.inner[1].SortedSQL(inner))
		return fmt.Sprintf("arraySort(arrayMap((%[1]s_key, %[1]s) -> %[2]s, mapKeys(%[3]s), mapValues(%[3]s)))",
			inner, entry, value)
	case kindArray:
		return fmt.Sprintf("arrayMap(%s -> %s, %s)", inner, t.inner[0].SortedSQL(inner), value)
	}
	elements := make([]string, len(t.inner))
	for i, element := range t.inner {
		elements[i] = element.SortedSQL(fmt.Sprintf("tupleElement(%s, %d)", value, i+1))
	}
	return "tuple(" + strings.Join(elements, ", ") + ")"
}

// AppendSorted is AppendRow for the sorted form of the values.
func (b *Block) AppendSorted(dst []byte, row int, columns []int) []byte {
	for _, i := range columns {
		dst = appendSorted(dst, b.fields[i].buffer, row)
	}
	return dst
}

func appendSorted(dst []byte, from buffer, row int) []byte {
	switch b := from.(type) {
	case *jsonCellBuffer:
		return appendSorted(dst, b.buffer, row)
	case *mapBuffer:
		return b.appendSorted(dst, row)
	case *arrayBuffer:
		start, end := b.offsets.start(row), b.offsets.start(row+1)
		dst = binary.AppendUvarint(dst, uint64(end-start))
		for i := start; i < end; i++ {
			dst = appendSorted(dst, b.inner, i)
		}
		return dst
	case *tupleBuffer:
		for _, element := range b.elements {
			dst = appendSorted(dst, element, row)
		}
		return dst
	}
	return from.appendRow(dst, row)
}

func (b *mapBuffer) appendSorted(dst []byte, row int) []byte {
	start, end := b.offsets.start(row), b.offsets.start(row+1)
	entries, data := make([][]byte, 0, end-start), make([]byte, 0, 256)
	for i := start; i < end; i++ {
		before := len(data)
		data = b.keys.appendRow(data, i)
		data = appendSorted(data, b.values, i)
		entries = append(entries, data[before:])
	}
	slices.SortFunc(entries, bytes.Compare)
	dst = binary.AppendUvarint(dst, uint64(len(entries)))
	for _, entry := range entries {
		dst = binary.AppendUvarint(dst, uint64(len(entry)))
		dst = append(dst, entry...)
	}
	return dst
}

// IsString reports whether values are strings of any length, and so may be JSON text.
func (t *Type) IsString() bool { return t.scalar().kind == kindString }

// Text returns a value of a column whose type IsString. It shares the block's memory.
func (b *Block) Text(row, column int) (text []byte, isNull bool) {
	from := b.fields[column].buffer
	if hashing, ok := from.(*hashingBuffer); ok {
		from = hashing.buffer
	}
	if nullable, ok := from.(*nullableBuffer); ok {
		from, isNull = nullable.inner, nullable.nulls[row] == 1
	}
	texts, _ := from.(*stringBuffer)
	value := rowBinary(texts.data[texts.ends.start(row):])
	return value.take(value.length()), isNull
}
