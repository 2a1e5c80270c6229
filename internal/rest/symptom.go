package rest

import "errors"

// Records that are edited during a read can make these checks fail although the dataset is right.
// A caller that can tell whether any were may read again.
const (
	shortfallCheck    = "fewer than the total"
	statedTotalCheck  = "cut short of a stated total"
	repeatedPageCheck = "repeated page"
)

// IsShortfall reports whether a read failed because it came to its end with fewer records than its total.
func IsShortfall(err error) bool {
	check := failedCheck(err)
	return check == shortfallCheck || check == statedTotalCheck
}

// IsRepeatedPage reports whether a read failed because two of its pages had the same records.
func IsRepeatedPage(err error) bool { return failedCheck(err) == repeatedPageCheck }

func failedCheck(err error) string {
	if failure, ok := errors.AsType[*checkError](err); ok {
		return failure.check
	}
	return ""
}
