package text_test

import (
	"strings"
	"testing"

	"mcremediation.io/operator/internal/text"
)

func TestList(t *testing.T) {
	for names, want := range map[string]string{
		"":              "",
		"a":             "a",
		"a b":           "a and b",
		"a b c d e f":   "a, b, c, d, e and f",
		"a b c d e f g": "a, b, c, d, e and 2 more",
	} {
		if got := text.List(strings.Fields(names)); got != want {
			t.Errorf("List(%s) = %q, want %q", names, got, want)
		}
	}
}
