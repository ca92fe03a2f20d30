package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcremediation.io/operator/internal/change"
	"mcremediation.io/operator/internal/disruption"
	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/internal/text"
	"mcremediation.io/operator/internal/text/terminal"
	"mcremediation.io/operator/internal/verdict"
)

// Text is the form for people.
func (c Change) Text(style terminal.Style) string {
	entries := describeEntries(style, c.Findings, nil)
	// None of these is abridged, since each names a file.
	entries = appendList(entries, style.Caution("Could not be judged:"), oneLineEach(c.Unjudged))
	entries = appendList(entries, "Worth a look:", oneLineEach(c.Notes))
	if rest := c.conclusion(style) + c.describeRollouts(); rest != "" {
		entries = append(entries, rest)
	}
	entries = appendList(entries, "Only a cluster could show:", c.NotExamined)
	entries = appendList(entries, "Excluded:", c.excluded())
	if len(c.Files) > 0 {
		entries = append(entries, c.countFiles())
	}
	return strings.Join(entries, "\n")
}

func (c Change) conclusion(style terminal.Style) string {
	judged := c.countObjects()
	switch {
	case len(c.Findings) > 0:
		return ""
	case judged == "" && (len(c.Unjudged) > 0 || c.outcome.Count(verdict.Sound) == 0):
		return ""
	case len(c.Unjudged) > 0:
		return "Nothing was found in the rest.\n"
	}
	sentence := "Nothing is wrong with " + cmp.Or(judged, "these files")
	if c.Release != "" {
		sentence += ", as far as can be told for " + c.Release + " without a cluster"
	}
	if sentence = style.Good(sentence+".") + "\n"; len(c.Rollouts) == 0 {
		return sentence + "No pool would roll.\n"
	}
	return sentence
}

func (c Change) countObjects() string {
	byKind := map[change.Kind]int{}
	for ref := range c.outcome.Judged {
		byKind[ref.Kind]++
	}
	counts := pick.Names(slices.Sorted(maps.Keys(byKind)), func(kind change.Kind) string { return text.Count(byKind[kind], string(kind)) })
	if deleted := c.outcome.Deleted.Len(); deleted > 0 {
		counts = append(counts, text.Count(deleted, "deletion"))
	}
	return text.List(counts)
}

func (c Change) describeRollouts() string {
	var out strings.Builder
	overlay := ""
	for _, r := range c.Rollouts {
		if r.Kustomization != overlay {
			overlay = r.Kustomization
			fmt.Fprintf(&out, "With %s:\n", terminal.Printable(oneLine(overlay)))
		}
		nodes := text.Count(len(r.Nodes), "node")
		if c.Release != "" {
			nodes = "its nodes"
		}
		fmt.Fprintf(&out, "Pool %s would %s%s.\n", terminal.Printable(oneLine(r.Pool)), r.does(nodes), r.when())
		Field(&out, "Cost", r.describeCost())
		fieldLines(&out, "Because", oneLineEach(r.Because))
	}
	return out.String()
}

func (r Rollout) does(nodes string) string {
	switch r.Cost {
	case disruption.None, disruption.Reload, disruption.Restart:
		return "update " + nodes + " in place"
	case disruption.Drain:
		return "drain and update " + nodes
	}
	return "roll " + nodes
}

func (r Rollout) when() string {
	switch {
	case r.RenderDegraded:
		return ", once it renders again: it is RenderDegraded now"
	case r.Paused:
		return ", once it is unpaused"
	}
	return ""
}

func (r Rollout) describeCost() string {
	services, what := cmp.Or(text.List(r.Services), "systemd"), ""
	switch r.Cost {
	case disruption.None:
		what = "Nothing is drained, and no service is touched."
	case disruption.Reload:
		what = "Each node reloads " + services + ", and is not drained."
	case disruption.Restart:
		what = "Each node restarts or reloads " + services + ", and is not drained."
	case disruption.Drain:
		what = "Each node is drained, and stays up."
	default:
		what = "Each node reboots."
		if r.Drains {
			what = "Each node is drained, and reboots."
		}
	}
	if r.disturbed > 0 && r.disturbed < len(r.Nodes) {
		what += fmt.Sprintf(" That holds for %d of them, and the others are disturbed less.", r.disturbed)
	}
	return string(r.Cost) + ". " + what
}

// excluded names the first few files of each pattern.
func (c Change) excluded() []string {
	byReason := map[string][]string{}
	for _, f := range c.Files {
		if f.Verdict == verdict.Excluded {
			byReason[f.Reason] = append(byReason[f.Reason], f.Path)
		}
	}
	return pick.Names(slices.Sorted(maps.Keys(byReason)), func(reason string) string {
		return oneLine(text.List(byReason[reason]) + ": " + reason)
	})
}

func (c Change) countFiles() string {
	var counts []string
	for _, v := range []struct {
		verdict.Verdict
		words string
	}{
		{verdict.Faulty, "faulty"}, {verdict.NotJudged, "not judged"}, {verdict.Sound, "sound"},
		{verdict.Part, "read as a part of another"}, {verdict.Unrelated, "unrelated"}, {verdict.Excluded, "excluded"},
	} {
		if n := c.outcome.Count(v.Verdict); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, v.words))
		}
	}
	return text.Count(len(c.Files), "file") + ": " + strings.Join(counts, ", ") + ".\n"
}
