// Package plan puts steps into words that a person can approve, with what they cost. It is pure.
package plan

import (
	"fmt"
	"slices"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/fault"
	"mcremediation.io/operator/internal/mco"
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
	for _, step := range steps {
		p.say(describe(step))
		if len(step.Pools) > 0 {
			p.costPools(forecast(s, step))
		}
	}
	last := steps[len(steps)-1]
	if node := s.Nodes[last.Node]; node != nil {
		p.costNode(s, node, last)
	}
	if last.Action == v1alpha1.ActionSyncControlPlaneTemplate && s.ControlPlane != nil {
		p.costSync(s.ControlPlane)
	}
	if len(followUps) > 0 {
		p.say("If managed files then differ from the config, restore them too, keeping a copy of each.")
	}
	return p
}

func (p *Plan) say(sentence string) { p.Description = text.Sentences(p.Description, sentence) }

func describe(step v1alpha1.Step) string {
	switch step.Action {
	case v1alpha1.ActionCreateFIPSConfig:
		return fmt.Sprintf("Create the MachineConfig %s, with only fips: true.", step.Config)
	case v1alpha1.ActionRetargetNode:
		return fmt.Sprintf("Set the desiredConfig of %s to %s.", step.Node, step.Config)
	case v1alpha1.ActionRestoreFiles:
		return fmt.Sprintf("Restore the drifted files of %s from %s, keeping a copy of each.", step.Node, step.Config)
	case v1alpha1.ActionForceReapply:
		return fmt.Sprintf("Force the MCO to apply %s, without validating the disk first.", step.Config)
	case v1alpha1.ActionQuarantineConfig:
		return fmt.Sprintf("Take %s out of its pools by moving its labels into an annotation. This can be undone.", step.Config)
	case v1alpha1.ActionRestoreRenderedConfig:
		return fmt.Sprintf("Re-create %s from the disk of %s. Its contents are trusted as they are there, and a new node may boot from it.", step.Config, step.Node)
	case v1alpha1.ActionHoldControlPlane:
		return "Switch the ControlPlaneMachineSet to OnDelete, so that it replaces no master. This can be undone."
	case v1alpha1.ActionSyncControlPlaneTemplate:
		if len(step.Changes) == 0 {
			return "Give the ControlPlaneMachineSet its strategy back."
		}
		return fmt.Sprintf("Make the set's template follow the Machines (%s), and give it its strategy back.", text.List(step.Changes))
	}
	return string(step.Action) + "."
}

// Disruptive reports whether a step on a node can start a drain or a reboot.
func Disruptive(step v1alpha1.Step, node *cluster.Node) bool {
	switch step.Action {
	case v1alpha1.ActionRetargetNode, v1alpha1.ActionForceReapply:
		return true
	case v1alpha1.ActionRestoreFiles, v1alpha1.ActionRestoreRenderedConfig:
		return node != nil && node.DesiredConfig != step.Config
	default:
		return false
	}
}

func (p *Plan) costNode(s *cluster.Snapshot, node *cluster.Node, last v1alpha1.Step) {
	p.Disruptive = slices.ContainsFunc(p.Steps, func(step v1alpha1.Step) bool { return Disruptive(step, node) })
	next := last.Config
	reboots := "drains and reboots"
	if mco.SingleNode(s) {
		reboots = "reboots the single node"
	}
	switch {
	case last.Action == v1alpha1.ActionForceReapply:
		p.say(fmt.Sprintf("This %s %s.", reboots, node.Name))
	case last.Action == v1alpha1.ActionRetargetNode && next == node.CurrentConfig && !mco.ClusterRelease(s).Before(7):
		p.say("The node has that config already, so the MCO should finish without a reboot.")
	case p.Disruptive:
		if last.Action != v1alpha1.ActionRetargetNode {
			next = node.DesiredConfig
		}
		p.say(fmt.Sprintf("The update to %s then goes ahead, which as a rule %s %s.", next, reboots, node.Name))
	default:
		// The node has booted into its pending config, and only waits to be marked Done.
		p.Disruptive = node.UpdatePending()
		p.say("No drain and no reboot.")
		return
	}
	p.say(releaseChange(s.Configs[node.CurrentConfig], s.Configs[next]))
}

func forecast(s *cluster.Snapshot, step v1alpha1.Step) []fault.Rollout {
	if step.Action == v1alpha1.ActionCreateFIPSConfig {
		return fault.RolloutsWithFIPS(s, step.Pools)
	}
	return fault.RolloutsWithout(s, step.Config, step.Pools)
}

func (p *Plan) costPools(rollouts []fault.Rollout) {
	for _, r := range rollouts {
		if len(r.Nodes) == 0 {
			continue
		}
		p.Disruptive, p.Rolls, p.RolledBack = true, append(p.Rolls, r.Pool), append(p.RolledBack, r.RolledBack...)
		when := "then"
		if r.Paused {
			when = "once it is unpaused"
		}
		p.say(fmt.Sprintf("Pool %s rolls %s: the MCO drains and reboots %s (%s).", r.Pool, when, text.Count(len(r.Nodes), "node"), text.List(r.Nodes)))
		if len(r.RolledBack) > 0 {
			p.say(fmt.Sprintf("That rolls %s back.", text.Count(len(r.RolledBack), "node")))
		}
		p.say(releaseChange(r.From, r.To))
	}
	if !p.Disruptive {
		p.say("The nodes already run what will be rendered, so no pool rolls.")
	}
}

func (p *Plan) costSync(set *cluster.ControlPlane) {
	if slices.ContainsFunc(set.Masters, func(m cluster.Master) bool { return m.Replaces != "" }) && set.Held {
		p.Disruptive = true
		p.say("The set's operator then drains and deletes the replacement that it had created.")
		return
	}
	p.say("The original masters stay, and the set's operator deletes any replacement that it has begun.")
}

func releaseChange(from, to *cluster.Config) string {
	if from == nil || to == nil {
		return ""
	}
	var changes []string
	if from.Release != to.Release && from.Release != "" && to.Release != "" {
		changes = append(changes, fmt.Sprintf("the release from %s to %s", from.Release, to.Release))
	}
	if from.OSImageURL != to.OSImageURL && to.OSImageURL != "" {
		const maxImage = 300
		changes = append(changes, "the OS image to "+mco.Sanitize(to.OSImageURL, maxImage))
	}
	if len(changes) == 0 {
		return ""
	}
	return "It changes " + text.List(changes) + "."
}
