package manifest

import (
	"bytes"
	"regexp"
)

var (
	// prompt matches a shell's prompt, bare or with the command that printed what follows.
	prompt = regexp.MustCompile(`^(\[[^\]]*\] ?[$#]|(PS )?[\w@~/\\.:-]*[$>❯]|[\w@~/.:-]+#|(\S+@\S+ \S+ )?%)( +(oc|kubectl|omc|omg|cat) .*| *)$`)
	// elision matches a line that stands for others which somebody has cut out.
	elision = regexp.MustCompile(`(?i)^[\[(<]? ?(\.{3,}|…|snip) ?[\])>]?$`)
)

// withoutPasteMarks clears what comes along when objects are copied from a terminal or a ticket. It keeps the line numbers.
// Only a line that starts in the first column is touched, so a file's contents never are.
func withoutPasteMarks(text []byte) []byte {
	var cleared []byte
	at, copied := 0, 0
	for line := range bytes.Lines(text) {
		if content := bytes.TrimRight(line, " \n"); isPasteMark(content) {
			cleared, copied = append(cleared, text[copied:at]...), at+len(content)
		}
		at += len(line)
	}
	if copied == 0 {
		return text
	}
	return append(cleared, text[copied:]...)
}

func isPasteMark(line []byte) bool {
	return len(line) > 0 && line[0] != ' ' && line[0] != '-' && (bytes.HasPrefix(line, []byte("```")) || prompt.Match(line) || elision.Match(line))
}

// withoutElisions is for YAML that does not parse as it is. In any other, an indented "..." is part of a value.
func withoutElisions(text []byte) []byte {
	var kept []byte
	for line := range bytes.Lines(text) {
		if !elision.Match(bytes.TrimSpace(line)) {
			kept = append(kept, line...)
		}
	}
	return kept
}
