package mco

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/labels"
)

const (
	ellipsis = "…"
	withheld = "[withheld]"
)

var (
	terminalEscape = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\)?)`)
	// contentStart matches where an error starts to quote a config: an Ignition report, a data URL, JSON or a Go value, a diff or a key.
	contentStart = regexp.MustCompile(`Report:|\(-want \+got\)|config found:|, config: |\bData: |\bdata:[^\s,]*,|&?\{\s*[\\"{]|&[\w.]*\{|\bdiff\b[^\n:]{0,20}:|-----BEGIN|invalid unit content:`)
	quotedText   = regexp.MustCompile(`"(\\.|[^"\\])*("|$)|\B'[^']*'\B|` + "`[^`]*`")
	// harmless matches what errors quote that is no content: a path, an address, an image, a unit or a rendered config.
	harmless = regexp.MustCompile(`^.(/[\w./@+-]*|rendered-[\w.-]+|[\w@.-]+\.(service|socket|timer|mount|target|path)|(\w+://)?[\w-]+(\.[\w-]+)+(:\d+)?/[\w./:@-]*).$`)
	// credential matches a password in a URL, a kernel argument, a password hash and a long run of base64.
	credential  = regexp.MustCompile(`[^\s/:@]+:[^\s/@]+@|--(append|delete|replace)[\w-]*=\S+|\$\w{1,2}\$\S+|[A-Za-z0-9+]{40,}=*`)
	namesObject = regexp.MustCompile(`(\bpods?[/ ]|-n |\b(namespace|webhook) )$`)
	hexDigest   = regexp.MustCompile(`^[0-9a-f]{64}$`)
)

// Sanitize makes text from outside safe to store and show: one line of at most limit characters,
// with no control characters or terminal escapes.
func Sanitize(text string, limit int) string {
	if limit <= 0 {
		return ""
	}
	if strings.Contains(text, "\x1b") {
		text = terminalEscape.ReplaceAllString(text, "")
	}
	text = strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "?"), isBlank), " ")
	if utf8.RuneCountInString(text) > limit {
		text = string([]rune(text)[:limit-1]) + ellipsis
	}
	return strings.Clone(text)
}

func isBlank(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }

// readMessage sanitizes one of the MCO's errors, and cuts it where it starts to quote a config.
func readMessage(message string) string {
	message = Sanitize(withoutNotes(message), maxMessage)
	// This wrapper reads like the start of a diff, and is not.
	message = strings.Replace(message, "could not calculate config diff: ", "", 1)
	at := contentStart.FindStringIndex(message)
	if at == nil {
		return message
	}
	kept := message[:at[0]]
	if strings.Contains(message[at[0]:], pathConflictText) {
		kept += pathConflictText + " "
	}
	return kept + withheld
}

// Excerpt returns as much of one of the MCO's errors as may be shown. An error that nobody foresaw can quote
// a file, so whatever is in quotes or looks like a credential is withheld, unless it is plainly a name.
func Excerpt(message string) string {
	const limit = 400
	return Sanitize(redact(message), limit)
}

// withholdQuoted withholds what is in quotes, unless its form or the words before it show it to be a name.
func withholdQuoted(message string) string {
	var out strings.Builder
	done := 0
	for _, at := range quotedText.FindAllStringIndex(message, -1) {
		before, quoted := message[done:at[0]], message[at[0]:at[1]]
		if !harmless.MatchString(quoted) && (!namesObject.MatchString(before) || !isObjectName(strings.Trim(quoted, `"`))) {
			quoted = withheld
		}
		out.WriteString(before + quoted)
		done = at[1]
	}
	return out.String() + message[done:]
}

func redact(message string) string {
	message = withholdQuoted(readMessage(message))
	message = credential.ReplaceAllStringFunc(message, func(match string) string {
		if hexDigest.MatchString(match) {
			return match
		}
		return withheld
	})
	return message
}

// sharedText holds one copy of the strings that thousands of objects repeat: paths, labels and config names.
// Package unique would not do, since it forgets a string once nothing holds its handle.
var sharedText = struct {
	sync.Mutex
	known map[string]string
}{known: map[string]string{}}

// shared returns an equal string that other callers have too. The table starts afresh when it is full.
func shared(text string) string {
	const maxShared = 4096
	sharedText.Lock()
	defer sharedText.Unlock()
	if known, found := sharedText.known[text]; found {
		return known
	}
	if len(sharedText.known) >= maxShared {
		clear(sharedText.known)
	}
	sharedText.known[text] = text
	return text
}

func sharedLabels(given map[string]string) labels.Set {
	if given == nil {
		return nil
	}
	set := make(labels.Set, len(given))
	for key, value := range given {
		set[shared(key)] = shared(value)
	}
	return set
}
