// Package text puts names and numbers into sentences.
package text

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// maxListed keeps a sentence short whatever the size of the cluster.
const maxListed = 5

// List gives "a", "a and b" or "a, b and c", and counts the names beyond the first few.
func List(names []string) string {
	switch last := len(names) - 1; {
	case last < 1:
		return strings.Join(names, "")
	case last > maxListed:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxListed], ", "), len(names)-maxListed)
	default:
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
}

// Count gives "1 node" or "2 nodes".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Sentences joins those of its arguments that are not empty.
func Sentences(sentences ...string) string {
	return strings.Join(strings.Fields(strings.Join(sentences, " ")), " ")
}

// Clip shortens text to at most limit bytes.
func Clip(text string, limit int) string {
	const ellipsis = "..."
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len(ellipsis)], "") + ellipsis
}

// DigestLength is the length of a Digest.
const DigestLength = 10

// Digest stands for text in a name or an ID. Stored plan IDs and the agent's marks depend on it staying as it is.
func Digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:DigestLength] }
