package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
)

// betweenValues has the mark of a file that was joined to one with no last line end.
const betweenValues = " \t\n" + byteOrderMark

func startsLikeJSON(text []byte) bool {
	start := bytes.TrimLeft(text, betweenValues)
	return len(start) > 0 && (start[0] == '{' || start[0] == '[')
}

// readJSON reads values that follow each other, and any YAML documents after them.
func (r *reader) readJSON(text []byte) {
	rest := bytes.TrimLeft(text, betweenValues)
	for first := true; len(rest) > 0 && r.admit(); first = false {
		before := text[:len(text)-len(rest)]
		if bytes.HasPrefix(rest, []byte("---")) {
			r.readYAML(piece{rest, lineAfter(before) - 1})
			return
		}
		size := measure(rest)
		if r.note(size.checkStructure()); r.stopped() {
			return
		}
		value := rest[:size.bytes]
		if !json.Valid(value) {
			if !first || !r.readFlowYAML(text) {
				r.note(jsonError(value, size, lineAfter(before)))
			}
			return
		}
		r.unpack(value, Object{}, 0)
		rest = bytes.TrimLeft(rest[size.bytes:], betweenValues)
	}
}

// readFlowYAML reports whether what is not JSON was YAML, whose flow style starts in the same way.
func (r *reader) readFlowYAML(text []byte) bool {
	for document := range documents(piece{text: text}) {
		// What is too large for YAML is most likely a damaged list in JSON.
		if _, err := r.toJSON(document.text); err != nil && !errors.Is(err, errAliases) {
			return false
		}
		break
	}
	r.readYAML(piece{text: text})
	return true
}

func jsonError(value []byte, size shape, firstLine int) error {
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(value, new(span)))
	if !ok || size.open && int(syntax.Offset) >= len(value) {
		return errors.New("the JSON is cut short")
	}
	return fmt.Errorf("it is not valid JSON near line %d", firstLine-1+lineAfter(value[:max(syntax.Offset-1, 0)]))
}

// DecodeJSON reads a file of JSON that is no Kubernetes object, within the limits on an object's values.
func DecodeJSON(data []byte, into any) error {
	text, err := Text(data)
	if err != nil {
		return err
	}
	size := measure(text)
	if err := cmp.Or(size.checkStructure(), size.checkValues()); err != nil {
		return err
	}
	if json.Unmarshal(text, into) != nil {
		return errors.New("it is not the JSON that was expected")
	}
	return nil
}

// shape is what a JSON value would cost to decode.
type shape struct {
	bytes, depth int
	// values counts the members of all its objects and arrays, items those of the arrays, and longest those of one array.
	values, items, longest int
	// open is true if the text ended before the value did.
	open bool
}

// measure finds the end and the shape of the object or array that text starts with. Unlike a decoder it allocates
// nothing for them, and it stops at the first that is too deep or too long. It does not validate.
func measure(text []byte) shape {
	const object = -1
	var s shape
	var stack [maxDepth + 1]int // the number of items so far in each open array
	depth := 0
	for at := 0; at < len(text); at++ {
		switch text[at] {
		case '"':
			at += stringLength(text[at+1:])
			continue
		case '{':
			stack[depth], depth = object, depth+1
		case '[':
			stack[depth], depth = 0, depth+1
		case '}', ']':
			if depth--; depth <= 0 {
				s.bytes = at + 1
				return s
			}
			continue
		case ',':
		default:
			continue
		}
		s.values, s.depth = s.values+1, max(s.depth, depth)
		if depth > 0 && stack[depth-1] != object {
			stack[depth-1]++
			s.items, s.longest = s.items+1, max(s.longest, stack[depth-1])
		}
		if s.checkStructure() != nil {
			break
		}
	}
	s.bytes, s.open = len(text), depth > 0
	return s
}

// stringLength is the length of the rest of a string, with its closing quote.
func stringLength(text []byte) int {
	for at := 0; at < len(text); at++ {
		switch text[at] {
		case '\\':
			at++
		case '"':
			return at + 1
		}
	}
	return len(text)
}

// checkStructure is for any value, even a list of objects.
func (s shape) checkStructure() error {
	switch {
	case s.depth > maxDepth:
		return errDepth
	case s.longest > maxObjects:
		return errObjects
	}
	return nil
}

func (s shape) checkObject() error {
	if s.bytes > maxObjectSize {
		return errObjectSize
	}
	return s.checkValues()
}

func (s shape) checkValues() error {
	switch {
	case s.values > maxValues:
		return errValues
	case s.items > maxItems:
		return errItems
	}
	return nil
}
