package report

import (
	"fmt"
	"strings"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/text"
	"mcremediation.io/operator/internal/text/terminal"
)

// describeFindings is the text for people. nothing is what to say if there are no findings.
func describeFindings(style terminal.Style, findings []Finding, unjudged []string, nothing string) string {
	var entries []string
	for _, g := range groupFindings(findings) {
		entries = append(entries, describeGroup(style, g))
	}
	if len(unjudged) > 0 {
		entries = append(entries, style.Caution("Could not be judged:")+"\n  "+terminal.Printable(strings.Join(unjudged, "\n  "))+"\n")
	}
	switch {
	case len(findings) > 0:
	case len(unjudged) > 0:
		entries = append(entries, "Nothing was found in the rest.\n")
	default:
		entries = append(entries, style.Good(nothing)+"\n")
	}
	return strings.Join(entries, "\n")
}

func describeGroup(style terminal.Style, g *group) string {
	paint := style.Bad
	if g.Cause == v1alpha1.CauseRecovering {
		paint = style.Caution
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s  %s\n", paint(string(g.Cause)), style.Bold(terminal.Printable(g.heading())))
	Field(&out, "Why", g.Summary)
	Field(&out, "Culprit", text.List(g.Culprits))
	if g.Subject.Kind != v1alpha1.SubjectNode || len(g.nodes) > 1 {
		Field(&out, "Nodes", text.List(g.nodes))
	}
	Field(&out, "Repair", strings.Trim(strings.ReplaceAll(fmt.Sprint(g.Actions), " ", ", then "), "[]"))
	Field(&out, "Advice", g.Advice)
	commands := g.Commands
	if len(commands) > 0 && g.Subject.Kind == v1alpha1.SubjectNode && len(g.nodes) > 1 {
		commands = append([]string{"# for " + text.ShellQuote(g.Subject.Name) + "; do the others one at a time"}, commands...)
	}
	label := "By hand:"
	for _, command := range commands {
		fmt.Fprintf(&out, "  %-*s%s\n", labelWidth, label, terminal.Printable(command))
		label = ""
	}
	return out.String()
}

const labelWidth = 10

// Field writes a labelled paragraph, unless it is empty.
func Field(out *strings.Builder, label, text string) {
	const width = 100
	if text == "" {
		return
	}
	line := fmt.Sprintf("  %-*s", labelWidth, label+":")
	for i, word := range strings.Fields(terminal.Printable(text)) {
		switch {
		case i == 0:
			line += word
		case len(line)+len(word) >= width:
			out.WriteString(line + "\n")
			line = strings.Repeat(" ", labelWidth+2) + word
		default:
			line += " " + word
		}
	}
	out.WriteString(line + "\n")
}
