package csvjson

import (
	"bytes"
	"fmt"

	"github.com/pagehouse/terraform-provider-pagehouse/internal/jsonpath"
)

const quote = '"'

// maxColumns bounds the cells of a row. A worksheet has no more.
const maxColumns = 16384

func isLineBreak(c byte) bool { return c == '\n' || c == '\r' }

// endsRow reports whether a row ends at i.
func endsRow(text []byte, i int) bool { return i == len(text) || isLineBreak(text[i]) }

// delimiter is what stands between cells.
type delimiter struct {
	char byte
	// isPadded is set if one space after it is no part of the next cell, as in a file that was typed by hand.
	isPadded bool
}

// nextCell returns the start of the cell after the delimiter at i.
func (d delimiter) nextCell(text []byte, i int) int {
	if d.isPadded && i+1 < len(text) && text[i+1] == ' ' {
		return i + 2
	}
	return i + 1
}

// endsCell reports whether a cell ends at i, if that is outside quotes.
func (d delimiter) endsCell(text []byte, i int) bool { return endsRow(text, i) || text[i] == d.char }

// needsEscape reports whether a JSON string cannot hold the delimiter as it is.
func (d delimiter) needsEscape() bool { return d.char < ' ' || d.char == '\\' }

// cell is a value as the file spells it.
type cell struct {
	// text lacks the outer quotes. Those within are still doubled if isQuoted is set.
	text     []byte
	isQuoted bool
	// end is the offset of the delimiter or line break after the cell, or of the text's end.
	end int
}

// readCell reads the cell that starts at i.
func readCell(text []byte, i int, d delimiter) (cell, *Error) {
	if i == len(text) || text[i] != quote {
		end := i
		for !d.endsCell(text, end) {
			end++
		}
		return cell{text: text[i:end], end: end}, nil
	}
	end := quotedEnd(text, i)
	if end < 0 {
		return cell{}, &Error{
			offset: i, Problem: "opens a quote that is never closed", Truncated: true,
			Fix: "A cell that starts with a quote must end with one",
		}
	}
	if !d.endsCell(text, end) {
		return cell{}, &Error{
			offset: end, Problem: "has text after a closing quote",
			Fix: "Check csv.delimiter. A quote inside a quoted cell must be doubled",
		}
	}
	return cell{text: text[i+1 : end-1], isQuoted: true, end: end}, nil
}

// quotedEnd returns the offset after the quote that closes the one at i, or -1 if there is none.
func quotedEnd(text []byte, i int) int {
	for i++; ; i++ {
		n := bytes.IndexByte(text[i:], quote)
		if n < 0 {
			return -1
		}
		i += n + 1
		if i == len(text) || text[i] != quote {
			return i
		}
	}
}

// readRow reads the cells of the row that starts at i. There is at least one.
func readRow(text []byte, i int, d delimiter) (cells []cell, failure *Error) {
	rowStart := i
	for len(cells) < maxColumns {
		c, failure := readCell(text, i, d)
		if failure != nil {
			return nil, failure
		}
		cells = append(cells, c)
		if endsRow(text, c.end) {
			return cells, nil
		}
		i = d.nextCell(text, c.end)
	}
	return nil, &Error{
		offset: rowStart, Problem: fmt.Sprintf("has more than the limit of %d cells", maxColumns), isCertain: true,
		Fix: "Check csv.delimiter, or ask for fewer columns",
	}
}

// skipEmptyRows passes over the rows from i on that hold only spaces and empty cells.
func skipEmptyRows(text []byte, i int, d delimiter) (rowStart int) {
	rowStart = i
	for ; i < len(text); i++ {
		switch c := text[i]; {
		case isLineBreak(c):
			rowStart = i + 1
		case c == d.char || c == ' ' || c == '\t':
		case c == quote && isEmptyQuoted(text, i, d):
			i++
		default:
			return rowStart
		}
	}
	return len(text)
}

func isEmptyQuoted(text []byte, i int, d delimiter) bool {
	if !mayOpen(text, i, d) || i+1 == len(text) || text[i+1] != quote {
		return false
	}
	return d.endsCell(text, i+2)
}

func (c cell) String() string {
	if c.isQuoted {
		return string(bytes.ReplaceAll(c.text, []byte(`""`), []byte(`"`)))
	}
	return string(c.text)
}

// appendEscaped appends the cell's value as the inside of a JSON string.
func (c cell) appendEscaped(dst []byte) []byte {
	rest := c.text
	for c.isQuoted {
		n := bytes.IndexByte(rest, quote)
		if n < 0 {
			break
		}
		dst, rest = jsonpath.AppendEscaped(dst, rest[:n+1]), rest[n+2:]
	}
	return jsonpath.AppendEscaped(dst, rest)
}
