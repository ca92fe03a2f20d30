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

func TestNearest(t *testing.T) {
	candidates := []string{"worker", "worker-0", "worker-1", "ip-10-0-1-7.ec2.internal", "master"}
	for name, want := range map[string]string{
		"Worker": "worker", "wroker": "worker", "worker-7": "worker-0 worker-1", "ip-10-0-1-7": "ip-10-0-1-7.ec2.internal", "infra": "", "e": "",
	} {
		if got := strings.Join(text.Nearest(name, candidates, strings.TrimSpace), " "); got != want {
			t.Errorf("Nearest(%s) = %q, want %q", name, got, want)
		}
	}
}
