package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrNotText is the error for a file that is neither UTF-8, nor UTF-16 with a byte-order mark.
var ErrNotText = errors.New("it is not valid text")

const byteOrderMark = "\ufeff"

// Text returns a file as UTF-8 without its byte-order mark, and otherwise as it is. The result may share data's memory.
func Text(data []byte) ([]byte, error) {
	text := bytes.TrimPrefix(data, []byte(byteOrderMark))
	if !utf8.Valid(data) { // which spares a large file its copy
		var err error
		// The decoder stops at broken UTF-8, and puts U+FFFD for broken UTF-16.
		text, err = decode(data)
		if before, _, replaced := bytes.Cut(text, []byte("\ufffd")); err == nil && replaced {
			text, err = before, ErrNotText
		}
		if err != nil {
			return nil, fmt.Errorf("%w: line %d has bytes that are not UTF-8. Save the file as UTF-8", ErrNotText, lineAfter(text))
		}
	}
	if before, _, found := bytes.Cut(text, []byte{0}); found {
		return nil, fmt.Errorf("%w: line %d has a zero byte, as binary files, UTF-32 and UTF-16 without a byte-order mark do. Save the file as UTF-8",
			ErrNotText, lineAfter(before))
	}
	return text, nil
}

// decode returns the text up to any error.
func decode(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), data)
	return text, err
}

func lineAfter(text []byte) int { return bytes.Count(text, []byte("\n")) + 1 }

// Resembles reports whether the first bytes of a file look like those of a manifest.
func Resembles(head []byte) bool {
	text, _ := decode(head) // a head may end within a character, and Each names what is not text
	return bytes.Contains(text, []byte("apiVersion")) && bytes.Contains(text, []byte("metadata"))
}
