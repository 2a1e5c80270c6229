package chclient

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"
)

// The codes of ClickHouse's errors.
const (
	CodeBadArguments      = 36
	CodeUnknownIdentifier = 47
	CodeTableExists       = 57
	CodeUnknownTable      = 60
	CodeReadOnly          = 164
	CodeSupportIsDisabled = 344
	CodeNullNotAllowed    = 349
	CodeNoMetadata        = 390
	CodeAccessDenied      = 497

	codeArgumentCount     = 42
	codeArgumentType      = 43
	codeSyntax            = 62
	codeSettingConstraint = 452
	codeNoPassword        = 194
	codeWrongPassword     = 516
)

// conversionCodes are the errors of a value, or a whole type, that cannot be converted to another type.
var conversionCodes = []int32{
	6,   // CANNOT_PARSE_TEXT
	25,  // CANNOT_PARSE_ESCAPE_SEQUENCE
	26,  // CANNOT_PARSE_QUOTED_STRING
	27,  // CANNOT_PARSE_INPUT_ASSERTION_FAILED
	32,  // ATTEMPT_TO_READ_AFTER_EOF
	36,  // BAD_ARGUMENTS
	38,  // CANNOT_PARSE_DATE
	41,  // CANNOT_PARSE_DATETIME
	43,  // ILLEGAL_TYPE_OF_ARGUMENT
	44,  // ILLEGAL_COLUMN
	48,  // NOT_IMPLEMENTED
	53,  // TYPE_MISMATCH
	69,  // ARGUMENT_OUT_OF_BOUND
	70,  // CANNOT_CONVERT_TYPE
	72,  // CANNOT_PARSE_NUMBER
	117, // INCORRECT_DATA
	130, // CANNOT_READ_ARRAY_FROM_TEXT
	131, // TOO_LARGE_STRING_SIZE
	321, // VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
	349, // CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
	376, // CANNOT_PARSE_UUID
	386, // NO_COMMON_TYPE
	407, // DECIMAL_OVERFLOW
	441, // CANNOT_PARSE_DOMAIN_VALUE_FROM_STRING
	467, // CANNOT_PARSE_BOOL
	563, // CANNOT_READ_MAP_FROM_TEXT
	632, // UNEXPECTED_DATA_AFTER_PARSED_VALUE
	675, // CANNOT_PARSE_IPV4
	676, // CANNOT_PARSE_IPV6
	691, // UNKNOWN_ELEMENT_OF_ENUM
}

// ServerError is ClickHouse's refusal of a statement.
type ServerError struct {
	// verb is the statement's first word. The rest may hold the user's data.
	verb  string
	cause *clickhouse.Exception
}

func (e *ServerError) Unwrap() error { return e.cause }

func (e *ServerError) Error() string {
	reason := strings.TrimSpace(e.cause.Message)
	message := fmt.Sprintf("ClickHouse refused %s (code %d): %.1000s", e.verb, e.cause.Code, reason)
	if e.cause.Code == CodeAccessDenied {
		message += "\nThe guide to guarantees and limits lists the grants that a load needs."
	}
	return message
}

// IsServerError reports whether the server answered with an error, as opposed to not answering.
func IsServerError(err error) bool {
	_, ok := errors.AsType[*ServerError](err)
	return ok
}

var errNoAnswer = errors.New("ClickHouse did not answer")

// IsFailure reports whether an error comes of a statement that the server refused or did not answer.
func IsFailure(err error) bool { return IsServerError(err) || errors.Is(err, errNoAnswer) }

// HasCode reports whether the server answered with one of these errors.
func HasCode(err error, codes ...int32) bool {
	exception, ok := errors.AsType[*clickhouse.Exception](err)
	return ok && slices.Contains(codes, exception.Code)
}

// IsConversionError reports whether the server could not convert a value to another type. Any other error, such as
// a lack of memory, says nothing about the values.
func IsConversionError(err error) bool { return HasCode(err, conversionCodes...) }

// IsExpressionError reports whether the server could not parse an expression, or fit it to its columns.
func IsExpressionError(err error) bool {
	return HasCode(err, codeSyntax, CodeUnknownIdentifier, codeArgumentCount, codeArgumentType)
}

// wrapError says which statement a driver's error, which may be nil, belongs to.
func wrapError(ctx context.Context, sql string, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	verb, _, _ := strings.Cut(sql, " ")
	if exception, ok := errors.AsType[*clickhouse.Exception](err); ok {
		return &ServerError{verb, exception}
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		// The query lists every pinned setting, and would bury the cause.
		address, _, _ := strings.Cut(request.URL, "?")
		err = &url.Error{Op: request.Op, URL: address, Err: request.Err}
	}
	return fmt.Errorf("%w %s: %w", errNoAnswer, verb, err)
}
