// Package xmljson turns an XML document into JSON, so that one path language reads both.
//
// An element with only text is a string. Any other is an object of its children, with its attributes under "_attrs"
// and its text under "_text". Children of one name form an array, and xsi:nil is null. Where text stands among
// elements, "_text" includes that of the descendants, and "_own_text" does not. An element with type="xhtml", as Atom
// writes it, has its descendants' text even if it has none of its own.
//
// Space that only lays the document out is dropped, unless xml:space says "preserve". A name loses its prefix unless
// that would mix it up with another, or the caller asks for it.
//
// The document is parsed into a flat list of nodes (parse.go), names are chosen (names.go), and the list is written
// out (write.go, text.go). The parser is our own because encoding/xml takes several times as long only to split a
// document into tokens: see BenchmarkAppend and BenchmarkStandardTokens.
package xmljson
