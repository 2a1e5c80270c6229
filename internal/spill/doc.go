// Package spill holds what may not fit in memory in a temporary file, which small inputs never touch.
//
// A [Log] keeps messages in order, so that records can be read a second time. [Groups] brings together the values of
// equal keys, as a diff and a check for repeated keys need, with one 256th of them in memory at a time.
// A [Set] tells whether a digest has come before, for a reader that cannot wait for the end.
package spill
