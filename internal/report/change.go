package report

import (
	"slices"

	"mcremediation.io/operator/internal/disruption"
	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/internal/verdict"
)

// Change is the answer of check -f.
type Change struct {
	// Release is that of --release, for which no cluster was read.
	Release string `json:"release,omitempty"`
	// Findings are the faults that the change would bring. They have no actions.
	Findings []Finding `json:"findings"`
	// Rollouts are the pools that would get a new target.
	Rollouts []Rollout `json:"rollouts"`
	// Unjudged says what could hide a fault: a file that was not judged, or data that was absent or redacted.
	Unjudged []string `json:"unjudged,omitempty"`
	// Notes are worth a look, and break nothing.
	Notes []string `json:"notes,omitempty"`
	// NotExamined says what only a cluster could show.
	NotExamined []string `json:"notExamined,omitempty"`
	// Warnings say what could not be read of the cluster or the dump.
	Warnings []string `json:"warnings,omitempty"`
	// Files has each file that was given, found or referred to.
	Files []*verdict.File `json:"files"`

	outcome *verdict.Outcome
}

// Rollout is a pool that would get a new target, and the nodes that would update.
type Rollout struct {
	Pool string `json:"pool"`
	// Kustomization is the overlay that rolls it, if several were checked.
	Kustomization string `json:"kustomization,omitempty"`
	Paused        bool   `json:"paused,omitempty"`
	// RenderDegraded is true if the pool does not render at present.
	RenderDegraded bool     `json:"renderDegraded,omitempty"`
	Nodes          []string `json:"nodes"`
	// Cost is the most that it disturbs a node, and Because says what makes it so.
	Cost    disruption.Level `json:"cost"`
	Because []string         `json:"because"`
	// Drains is true if nodes are drained first. Services are those that are reloaded or restarted.
	Drains   bool     `json:"drains,omitempty"`
	Services []string `json:"services,omitempty"`

	// disturbed is how many of the nodes have that cost.
	disturbed int
}

// OfChange reports an outcome. The release is empty if there was a cluster.
func OfChange(o *verdict.Outcome, release string, warnings []string) Change {
	c := Change{
		Release: release, Findings: []Finding{}, Rollouts: []Rollout{}, Files: append([]*verdict.File{}, o.Files...),
		Unjudged: pick.Names(o.Unjudged, verdict.Remark.String), Notes: pick.Names(o.Notes, verdict.Remark.String),
		NotExamined: o.NotExamined, Warnings: warnings, outcome: o,
	}
	for _, f := range o.Findings {
		c.Findings = append(c.Findings, Finding{Finding: f.Finding, Locations: f.Places, Kustomizations: f.Kustomizations})
	}
	for _, r := range o.Rollouts {
		c.Rollouts = append(c.Rollouts, Rollout{
			Pool: r.Pool, Kustomization: r.Kustomization, Paused: r.Paused, RenderDegraded: r.RenderDegraded, Nodes: append([]string{}, r.Nodes...),
			Cost: r.Cost.Level, Because: append([]string{}, r.Cost.Because...), Drains: r.Cost.Drains, Services: slices.Clone(r.Cost.Services),
			disturbed: r.Disturbed,
		})
	}
	return c
}
