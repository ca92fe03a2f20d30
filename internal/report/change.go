package report

import (
	"fmt"
	"strings"

	"mcremediation.io/operator/internal/change"
	"mcremediation.io/operator/internal/text"
	"mcremediation.io/operator/internal/text/terminal"
)

// Change is the answer of check -f.
type Change struct {
	// Findings are the faults that the configs would bring. They have no actions.
	Findings []Finding `json:"findings"`
	// Rollouts are the pools that would get a new target.
	Rollouts []Rollout `json:"rollouts"`
	// Unjudged says what could not be judged, because data was absent or redacted.
	Unjudged []string `json:"unjudged,omitempty"`

	configs int
}

// Rollout is a pool that would get a new target, and the nodes that would update.
type Rollout struct {
	Pool   string `json:"pool"`
	Paused bool   `json:"paused,omitempty"`
	// RenderDegraded is true if the pool does not render at present.
	RenderDegraded bool     `json:"renderDegraded,omitempty"`
	Nodes          []string `json:"nodes"`
}

// OfChange reports the preview of a number of configs.
func OfChange(preview change.Preview, configs int) Change {
	c := Change{Findings: withoutRepairs(preview.Plain()), Rollouts: []Rollout{}, Unjudged: change.Texts(preview.Unjudged), configs: configs}
	for _, r := range preview.Rollouts {
		c.Rollouts = append(c.Rollouts, Rollout{Pool: r.Pool, Paused: r.Paused, RenderDegraded: r.RenderDegraded, Nodes: r.Nodes})
	}
	return c
}

// Text is the form for people.
func (c Change) Text(style terminal.Style) string {
	sound := "Nothing is wrong with " + text.Count(c.configs, "MachineConfig") + "."
	return describeFindings(style, c.Findings, c.Unjudged, sound) + c.describeRollouts()
}

func (c Change) describeRollouts() string {
	if len(c.Rollouts)+len(c.Findings)+len(c.Unjudged) == 0 {
		return "No pool would roll.\n"
	}
	var out strings.Builder
	for _, rollout := range c.Rollouts {
		when := ""
		switch {
		case rollout.RenderDegraded:
			when = ", once it renders again: it is RenderDegraded now"
		case rollout.Paused:
			when = ", once it is unpaused"
		}
		fmt.Fprintf(&out, "Pool %s would roll %s%s.\n", terminal.Printable(rollout.Pool), text.Count(len(rollout.Nodes), "node"), when)
	}
	return out.String()
}
