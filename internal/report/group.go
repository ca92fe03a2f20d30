package report

import (
	"fmt"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/text"
)

// group is findings that say the same about different nodes.
type group struct {
	*Finding
	nodes []string
}

// groupFindings keeps the order, which is the worst first. Nodes of a pool with one cause and one plan
// are one entry even where the details differ, unless there are few enough to show each.
func groupFindings(findings []Finding) []*group {
	const maxVariants = 3
	variants := map[string]map[string]bool{}
	for i := range findings {
		key := kindOf(&findings[i])
		if variants[key] == nil {
			variants[key] = map[string]bool{}
		}
		variants[key][detailsOf(&findings[i])] = true
	}
	var groups []*group
	byKey := map[string]*group{}
	for i := range findings {
		f := &findings[i]
		key := kindOf(f)
		if len(variants[key]) <= maxVariants || f.Subject.Kind != v1alpha1.SubjectNode {
			key += detailsOf(f)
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

// kindOf includes the worst blocker, since the advice for one kind can do harm to another.
func kindOf(f *Finding) string {
	key := fmt.Sprint(f.Subject.Kind, f.Cause, f.Pool, f.Actions)
	if len(f.Blockers) > 0 {
		key += string(f.Blockers[0].Kind)
	}
	return key
}

// detailsOf leaves out the evidence, which names its node. A group shows that of its first.
func detailsOf(f *Finding) string { return fmt.Sprint(f.Summary, f.Advice, f.Blockers, f.Locations) }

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
