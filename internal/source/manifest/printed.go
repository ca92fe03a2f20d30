package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
)

// ErrPrinted is the error for what oc prints for people to read, in place of the objects themselves.
var ErrPrinted = errors.New("not the objects themselves")

var (
	// Every description starts with the name, and has the labels a few lines on.
	description = regexp.MustCompile(`\AName:[ \t]+\S+ *\n(.*\n){0,12}?(Labels|Annotations):[ \t]`)
	table       = regexp.MustCompile(`\A(NAMESPACE[ \t]+)?NAME([ \t]+[A-Z][A-Z0-9()%/_.-]*)+[ \t]*(\n|\z)`)
	serverError = regexp.MustCompile(`\A(Error from server|error: |Unable to connect to the server|The connection to the server |No resources found)`)
)

// Printed returns an [ErrPrinted] if the first bytes of a file are such output.
func Printed(head []byte) error {
	text, _ := decode(head) // a head may end within a character
	return printedOutput(cleaned(text))
}

// printedOutput names a document that oc printed without -o yaml. Some of those are valid YAML, of objects that lack everything.
func printedOutput(document []byte) error {
	const headLength = 4096
	head := document
	for line := range bytes.Lines(document) {
		if !isBlank(line) {
			break
		}
		head = head[len(line):]
	}
	head = head[:min(len(head), headLength)]
	switch {
	case description.Match(head):
		return fmt.Errorf("it is the output of oc describe, %w. Save them with oc get -o yaml", ErrPrinted)
	case table.Match(head):
		return fmt.Errorf("it is a table from oc get, %w. Add -o yaml to that command", ErrPrinted)
	case serverError.Match(head) && !bytes.Contains(head, []byte("\napiVersion:")):
		return fmt.Errorf("it is an error message from oc, %w. Run oc get -o yaml again", ErrPrinted)
	}
	return nil
}
