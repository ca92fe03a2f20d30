// Package plan puts steps into words that a person can approve, with what they cost. It is pure.
package plan

import (
	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/text"
)

// Plan is a plan together with what the policy needs to know of its cost.
type Plan struct {
	v1alpha1.Plan
	// Rolls are the pools that would get a target which their nodes do not run.
	Rolls []string
	// RolledBack are the nodes that have completed a config which the plan takes away.
	RolledBack []string
}

// Make describes the steps. It returns nil if there are none.
func Make(s *cluster.Snapshot, steps, followUps []v1alpha1.Step) *Plan {
	if len(steps) == 0 {
		return nil
	}
	p := &Plan{Plan: v1alpha1.Plan{Steps: steps, FollowUps: followUps}}
	// The steps lead to one outcome, so the cost is told once: that of the last step, unless an earlier one costs more.
	var told string
	for _, step := range steps {
		definition := action.Of(step.Action)
		cost := definition.Cost(s, step)
		if !cost.Harmless || !p.Disruptive {
			told = cost.Text
		}
		p.Disruptive = p.Disruptive || !cost.Harmless
		p.Rolls, p.RolledBack = append(p.Rolls, cost.Rolls...), append(p.RolledBack, cost.RolledBack...)
		p.say(definition.Describe(step))
	}
	p.say(told)
	for _, step := range followUps {
		p.say(action.Of(step.Action).AsFollowUp)
	}
	return p
}

func (p *Plan) say(sentence string) { p.Description = text.Sentences(p.Description, sentence) }
