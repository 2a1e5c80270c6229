// Package moves decides what becomes of a key that several places may have. A place is one iteration, or one parent
// in an iteration.
//
// When a record moves, one place gives a tombstone and another a row, in either order and perhaps in two runs. So a
// tombstone says only that its own place has lost the key, and an entry for each key remembers which places have it.
//
//	sink.go     holds a run's rows and tombstones back, as events (event.go) grouped by key
//	decide.go   what the events of one key make of its row and of its entry (entry.go)
//	tracker.go  does that for every key, and reads a place again where only the source can tell
//	output.go   gives the run's real sink at most one row or tombstone for each key
package moves
