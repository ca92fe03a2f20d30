// Package terminal adapts text to where it goes: colour and progress on a terminal, plain text anywhere else.
package terminal

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// Is reports whether a reader or a writer is a terminal.
func Is(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func understandsEscapes(w io.Writer) bool { return Is(w) && os.Getenv("TERM") != "dumb" }

// Style marks text up. The zero value leaves it plain.
type Style struct{ colour bool }

// StyleFor returns the style for text that goes to w: coloured on a terminal, unless NO_COLOR is set.
func StyleFor(w io.Writer) Style {
	return Style{colour: understandsEscapes(w) && os.Getenv("NO_COLOR") == ""}
}

// Bad marks a fault.
func (s Style) Bad(text string) string { return s.paint("1;31", text) }

// Caution marks something that needs attention.
func (s Style) Caution(text string) string { return s.paint("1;33", text) }

// Good marks a success.
func (s Style) Good(text string) string { return s.paint("32", text) }

// Bold marks a heading.
func (s Style) Bold(text string) string { return s.paint("1", text) }

// Faint marks an aside.
func (s Style) Faint(text string) string { return s.paint("2", text) }

func (s Style) paint(code, text string) string {
	if !s.colour {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// Printable replaces the characters with which text from a cluster or a file could steer a terminal.
// It keeps newlines and tabs.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' || unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text)
}

// ReadLine reads one line, and nothing past it. It returns io.EOF if there is none, and gives up when ctx ends.
func ReadLine(ctx context.Context, r io.Reader) (string, error) {
	type result struct {
		line string
		err  error
	}
	done := make(chan result, 1)
	go func() {
		line, err := readLine(r)
		done <- result{line, err}
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case got := <-done:
		return got.line, got.err
	}
}

func readLine(r io.Reader) (string, error) {
	const longest = 1024
	var line []byte
	for next := make([]byte, 1); len(line) < longest; line = append(line, next[0]) {
		_, err := io.ReadFull(r, next)
		if errors.Is(err, io.EOF) && len(line) > 0 || err == nil && next[0] == '\n' {
			break
		} else if err != nil {
			return "", err
		}
	}
	return string(line), nil
}
