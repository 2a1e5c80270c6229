// Package jsonpath finds values in JSON, and validates a response while it does so.
//
// A [Path] is a gjson path or a simple JSONPath, split by [Parse] into plain steps (names and indexes) and a query
// that is left to gjson. A [Shape] is the set of paths that are wanted from every record.
//
// [Walk] passes over a response once. It checks the syntax, finds the records and notes where the shape's values lie
// in each. The result is a [Page], which copies nothing: a [Cursor] returns slices of the response.
//
//	scan.go      the validating scanner
//	walker.go    the scanner steered by a shape; this is the hot loop of a load
//	finder.go    finds the records when plain steps lead to them
//	computed.go  finds them with gjson otherwise
//	value.go     reads and writes single values
//	xml.go       what a path means in a document that was XML
package jsonpath
