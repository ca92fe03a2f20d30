// Package cases_test runs the CLI on small dumps that each stand for a kind of fault. They are written from public
// reports and the MCO's source, and their expected results are model-labelled.
package cases_test

import (
	"bytes"
	"encoding/json"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"mcremediation.io/operator/internal/cli"
	"mcremediation.io/operator/internal/report"
)

// In a column, none means that there must be none, and anything that it is not checked.
const none, anything = "-", "*"

// row is a line of testdata/expected.tsv. Alternatives have a bar between them, and several patterns an ampersand.
// The patterns ignore case, and are tried on the text followed by the compact JSON.
type row struct{ command, exit, cause, culprit, actions, says, never string }

func TestCases(t *testing.T) {
	t.Chdir("testdata")
	table, err := os.ReadFile("expected.tsv")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for _, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		c := strings.Split(line, "\t")
		r := row{c[0], c[1], c[2], c[3], c[4], c[5], c[6]}
		t.Run(r.command, r.check)
	}
}

func (r row) check(t *testing.T) {
	g := NewWithT(t)
	exit, text, errors := run(t, r.command)
	jsonExit, indented, _ := run(t, r.command+" -o json")
	g.Expect(strconv.Itoa(exit)).To(BeElementOf(strings.Split(r.exit, "|")), text+errors)
	g.Expect(jsonExit).To(Equal(exit))

	var answer report.Diagnosis
	var compact bytes.Buffer
	if indented != "" {
		g.Expect(json.Unmarshal([]byte(indented), &answer)).To(Succeed())
		g.Expect(json.Compact(&compact, []byte(indented))).To(Succeed())
	}
	var causes, culprits, actions []string
	for _, f := range answer.Findings {
		causes, culprits = append(causes, string(f.Cause)), append(culprits, f.Culprits...)
		for _, action := range f.Actions {
			actions = append(actions, string(action))
		}
	}
	expectOnly(g, causes, r.cause)
	expectOnly(g, culprits, r.culprit)
	expectOnly(g, actions, r.actions)

	output := strings.Join(strings.Fields(text+errors), " ") + compact.String()
	for _, pattern := range patterns(r.says) {
		g.Expect(output).To(MatchRegexp(pattern))
	}
	for _, pattern := range patterns(r.never) {
		g.Expect(forbidding.ReplaceAllString(output, "")).NotTo(MatchRegexp(pattern))
	}
}

// forbidding matches the start of advice against something, which is not advice to do it.
var forbidding = regexp.MustCompile(`(?i)\b(not|never) relax`)

func expectOnly(g *WithT, got []string, column string) {
	switch column {
	case anything:
	case none:
		g.Expect(got).WithOffset(1).To(BeEmpty())
	default:
		g.Expect(got).WithOffset(1).To(HaveEach(BeElementOf(strings.Split(column, "|"))))
	}
}

func patterns(column string) (list []string) {
	for pattern := range strings.SplitSeq(column, " & ") {
		if pattern != none {
			list = append(list, "(?i)"+pattern)
		}
	}
	return list
}

func run(t *testing.T, command string) (exit int, stdout, stderr string) {
	streams, _, out, errOut := genericiooptions.NewTestIOStreams()
	exit = cli.Run(t.Context(), strings.Fields(command), streams)
	return exit, out.String(), errOut.String()
}
