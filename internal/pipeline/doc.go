// Package pipeline carries out one run: it scans a source and compares it with a table, or loads it.
//
// A scan (scan.go) and a load (load.go) are the same run (run.go) with two destinations for its rows:
//
//	extract    reads the source, and hands pages to workers
//	watermark  says where incremental reads start, and how far they came
//	convert    turns pages into blocks of rows, which go to the destination's sinks
//	moves      stands before the sinks, where a key may move between iterations or parents
//	diff       is a scan's destination; a load's is a stage in package warehouse
//
// Before the first row, the run works out its write plan (plan.go). After the last, it checks that the rows are safe
// to publish (guards.go), and sums up all that a commit needs in one value, the outcome (outcome.go).
package pipeline
