package record

import (
	"bytes"
	"errors"
	"math"
	"strconv"
)

var errFloatDigits = errors.New("the type would change its digits. Use a Decimal, a wider float or a String")

// The spellings that JSON encoders use, in strings, for what JSON cannot hold.
var floatWords = map[string]float64{
	"NaN": math.NaN(), "Infinity": math.Inf(1), "-Infinity": math.Inf(-1), "INF": math.Inf(1), "-INF": math.Inf(-1),
}

// safeDigits is how many decimal digits any float of this size keeps.
func safeDigits(bits int) int {
	if bits == 32 {
		return 6
	}
	return 15
}

// parseFloat accepts a numeral if the nearest float, written to as many digits, is that numeral again.
func parseFloat(text []byte, bits int) (float64, error) {
	var n number
	if !n.read(text) {
		if value, ok := floatWords[string(text)]; ok {
			return value, nil
		}
		return 0, errNotNumber
	}
	isShort := n.exponent == 0 && len(n.whole)+len(n.fraction) <= safeDigits(bits)
	if isShort && bits == 64 {
		// Both operands are exact, so their quotient is the nearest float.
		value := float64(n.small) / float64(powers[len(n.fraction)])
		if n.negative {
			value = -value
		}
		return value, nil
	}
	value, err := strconv.ParseFloat(string(text), bits)
	if err != nil {
		return 0, errRange
	}
	if isShort {
		return value, nil
	}
	var buffers [3][32]byte
	digits, power := n.significant(buffers[0][:0])
	if value == 0 && len(digits) > 0 {
		return 0, errRange
	}
	// The shortest spelling of a float is not always the nearest of its length.
	for _, precision := range []int{-1, min(len(digits), 800) - 1} {
		var back number
		back.read(strconv.AppendFloat(buffers[1][:0], value, 'e', precision, bits))
		backDigits, backPower := back.significant(buffers[2][:0])
		if backPower == power && bytes.Equal(backDigits, digits) {
			return value, nil
		}
	}
	return 0, errFloatDigits
}

func putFloat(dst, text []byte) error {
	value, err := parseFloat(text, 8*len(dst))
	if len(dst) == 4 {
		putInteger(dst, uint64(math.Float32bits(float32(value))))
	} else {
		putInteger(dst, math.Float64bits(value))
	}
	return err
}

var errNaNKey = errors.New("NaN equals nothing, so as a key it would never find its stored row. " +
	"Use a String, or leave the record out with skip_when")

func putComparableFloat(dst, text []byte) error {
	if string(text) == "NaN" {
		return errNaNKey
	}
	return putFloat(dst, text)
}
