package cli

import (
	"fmt"
	"strings"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/cli/terminal"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/text"
)

// group is findings that say the same about different nodes.
type group struct {
	*diagnosis.Finding
	nodes []string
}

// groupFindings keeps the order, which is the worst first. Nodes of a pool with one cause and one plan
// are one entry even where the details differ, unless there are few enough to show each.
func groupFindings(findings []diagnosis.Finding) []*group {
	const maxVariants = 3
	coarse := func(f *diagnosis.Finding) string { return fmt.Sprint(f.Subject.Kind, f.Cause, f.Pool, f.Actions) }
	variants := map[string]map[string]bool{}
	for i := range findings {
		key := coarse(&findings[i])
		if variants[key] == nil {
			variants[key] = map[string]bool{}
		}
		variants[key][findings[i].Summary+findings[i].Advice] = true
	}
	var groups []*group
	byKey := map[string]*group{}
	for i := range findings {
		f := &findings[i]
		key := coarse(f)
		if len(variants[key]) <= maxVariants || f.Subject.Kind != v1alpha1.SubjectNode {
			key += f.Summary + f.Advice
		} else if byKey[key] == nil {
			f = new(*f)
			f.Summary = fmt.Sprintf("The details differ, and -o yaml has them all. On %s: %s", f.Subject.Name, f.Summary)
		}
		if byKey[key] == nil {
			byKey[key] = &group{Finding: f}
			groups = append(groups, byKey[key])
		}
		byKey[key].nodes = append(byKey[key].nodes, f.Nodes...)
	}
	return groups
}

// describeFindings is the text for people. nothing is what to say if there are no findings.
func (a *app) describeFindings(findings []diagnosis.Finding, unjudged []string, nothing string) string {
	var entries []string
	for _, g := range groupFindings(findings) {
		entries = append(entries, a.describeGroup(g))
	}
	if len(unjudged) > 0 {
		entries = append(entries, a.style.Caution("Could not be judged:")+"\n  "+terminal.Printable(strings.Join(unjudged, "\n  "))+"\n")
	}
	switch {
	case len(findings) > 0:
	case len(unjudged) > 0:
		entries = append(entries, "Nothing was found in the rest.\n")
	default:
		entries = append(entries, a.style.Good(nothing)+"\n")
	}
	return strings.Join(entries, "\n")
}

func (a *app) describeGroup(g *group) string {
	paint := a.style.Bad
	if g.Cause == v1alpha1.CauseRecovering {
		paint = a.style.Caution
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s  %s\n", paint(string(g.Cause)), a.style.Bold(terminal.Printable(g.heading())))
	field(&out, "Why", g.Summary)
	field(&out, "Culprit", text.List(g.Culprits))
	if g.Subject.Kind != v1alpha1.SubjectNode || len(g.nodes) > 1 {
		field(&out, "Nodes", text.List(g.nodes))
	}
	field(&out, "Repair", strings.Trim(strings.ReplaceAll(fmt.Sprint(g.Actions), " ", ", then "), "[]"))
	field(&out, "Advice", g.Advice)
	commands := action.Commands(g.Steps)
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

func (g *group) heading() string {
	switch {
	case g.Subject.Kind == v1alpha1.SubjectPool:
		return "pool " + g.Subject.Name
	case g.Subject.Kind != v1alpha1.SubjectNode:
		return string(g.Subject.Kind) + " " + g.Subject.Name
	}
	subject := "node " + g.Subject.Name
	if len(g.nodes) > 1 {
		subject = text.Count(len(g.nodes), "node")
	}
	if g.Pool == "" {
		return subject
	}
	return subject + " in pool " + g.Pool
}

const labelWidth = 10

// field writes a labelled paragraph, unless it is empty.
func field(out *strings.Builder, label, text string) {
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
