package manifest

import (
	"bytes"
	"regexp"
)

// piece is a part of a YAML file, and the number of lines before it.
type piece struct {
	text []byte
	line int
}

// documents cuts YAML at its separators, and where files were joined without one.
func documents(text []byte) []piece {
	var pieces []piece
	start, startLine, at, number := 0, 0, 0, 0
	seen := map[string]bool{}
	cut := func(next, nextLine int) {
		pieces = append(pieces, piece{text[start:at], startLine})
		start, startLine = next, nextLine
		clear(seen)
	}
	for line := range bytes.Lines(text) {
		switch {
		case isSeparator(line):
			cut(at+len("---"), number)
		case bytes.HasPrefix(line, []byte("apiVersion:")), bytes.HasPrefix(line, []byte("kind:")):
			key, _, _ := bytes.Cut(line, []byte(":"))
			if seen[string(key)] {
				cut(at, number)
			}
			seen[string(key)] = true
		}
		at, number = at+len(line), number+1
	}
	cut(at, number)
	return pieces
}

func isSeparator(line []byte) bool {
	marked := bytes.HasPrefix(line, []byte("---")) || bytes.HasPrefix(line, []byte("..."))
	return marked && (len(line) == 3 || line[3] == '\n' || line[3] == ' ')
}

var (
	topLevelType = regexp.MustCompile(`^(apiVersion|kind): *["']?([\w./-]+)`)
	// An item can refer to an anchor in another, so a list with anchors has to stay whole.
	anchor = regexp.MustCompile(`^&[\w-]+\s`)
)

// listItems cuts a list in kubectl's layout into its items, each still a list of one. Anything else stays whole.
func listItems(document piece) (list Object, items []piece) {
	whole := []piece{document}
	if !bytes.Contains(document.text, []byte("\nitems:\n- ")) || hasAnchor(document.text) {
		return Object{}, whole
	}
	at, number, start, inItems := 0, document.line, -1, false
	for line := range bytes.Lines(document.text) {
		if line[0] != ' ' && line[0] != '\n' && line[0] != '#' {
			if start >= 0 {
				items[len(items)-1].text, start = document.text[start:at], -1
			}
			if inItems && line[0] == '-' {
				items, start = append(items, piece{text: document.text[at:], line: number}), at
			} else {
				inItems = string(line) == "items:\n"
				noteType(&list, line)
			}
		}
		at, number = at+len(line), number+1
	}
	return list, items
}

func noteType(list *Object, line []byte) {
	switch match := topLevelType.FindSubmatch(line); {
	case match == nil:
	case string(match[1]) == "kind":
		list.Kind = string(match[2])
	default:
		list.APIVersion = string(match[2])
	}
}

func hasAnchor(text []byte) bool {
	for _, lead := range []string{": &", "- &"} {
		for _, rest, found := bytes.Cut(text, []byte(lead)); found; _, rest, found = bytes.Cut(rest, []byte(lead)) {
			if anchor.Match(append([]byte("&"), rest[:min(len(rest), 64)]...)) {
				return true
			}
		}
	}
	return false
}

// withoutImages drops a Node's list of images, which is most of its size and of the time to parse it.
func withoutImages(text []byte) []byte {
	for _, indent := range []string{"  ", "    "} {
		start := bytes.Index(text, []byte("\n"+indent+"images:\n"+indent+"- names:\n"))
		if start < 0 || !bytes.Contains(text, []byte("kind: Node\n")) {
			continue
		}
		end := start + len("\n"+indent+"images:\n")
		for line := range bytes.Lines(text[end:]) {
			if !bytes.HasPrefix(line, []byte(indent+"- ")) && !bytes.HasPrefix(line, []byte(indent+"  ")) {
				break
			}
			end += len(line)
		}
		return append(text[:start+1:start+1], text[end:]...)
	}
	return text
}
