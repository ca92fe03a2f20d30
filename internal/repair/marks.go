package repair

import (
	"cmp"
	"context"
	"fmt"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/repair/execute"
	"mcremediation.io/operator/internal/repair/policy"
)

// keepMarks records on each node which updates have stopped midway there. That is no step and needs no approval:
// it only keeps the finding from vanishing when somebody else sends the node on.
func (p *pass) keepMarks(ctx context.Context) {
	for name, mark := range p.Marks {
		node, pool := p.Nodes[name], p.judge.PoolOf(name)
		inScope := p.Scope == nil || p.Scope(policy.NodeSubject(name)) || p.Scope(v1alpha1.Subject{Kind: v1alpha1.SubjectPool, Name: pool.Name})
		if !inScope || mco.Untouchable(node) != "" || !p.judge.InForce(pool.Name).Go() || !p.fresh() {
			continue
		}
		// A refusal by outdated admission policies must not hold up other work. A retarget would meet it too, and say so.
		if err := p.Annotator.Mark(ctx, node, mark); err != nil && execute.AsFailure(err) == nil {
			p.note(fmt.Errorf("marking %s: %w", name, err))
		}
	}
}

// forceStopped reports whether a node is Done without the reboot that its force would have ended in. A forced update
// that fails leaves units disabled, and the daemon's next try finds nothing to do.
func forceStopped(r *v1alpha1.MCRepair, node *cluster.Node) bool {
	last, definition := lastStep(r), action.Of(lastStep(r).Action)
	return definition.Forces && !definition.KeepsTrying && last.Result == v1alpha1.StepSucceeded && node.BootID == last.BootID && node.DoneOn(node.CurrentConfig)
}

// markStoppedForce leaves the host to a repair of its own.
func (p *pass) markStoppedForce(ctx context.Context, i int, r *v1alpha1.MCRepair) error {
	if !p.fresh() {
		return nil
	}
	node := p.Nodes[r.Status.Finding.Subject.Name]
	if err := p.Annotator.Mark(ctx, node, mco.WithAbandoned(node.Abandoned, mco.ForcedName(node.CurrentConfig))); err != nil && execute.AsFailure(err) == nil {
		return err
	}
	return p.end(ctx, i, r, v1alpha1.PhaseFailed, v1alpha1.ReasonInterrupted,
		"The node is Done without its reboot, so the forced update may have stopped midway and left units disabled. Do not reboot it until its files have been restored.")
}

// unexamined names an abandoned config that the repair could not look for, as a sentence with a space before it.
func (p *pass) unexamined(r *v1alpha1.MCRepair) string {
	if hasForced(r) {
		return "" // the daemon had the config on its disk, and has undone it
	}
	var abandoned string
	for _, step := range r.Status.Steps {
		abandoned = cmp.Or(step.AbandonedConfig, abandoned)
	}
	if abandoned == "" || mco.IsForcedName(abandoned) || p.Configs[abandoned] != nil {
		return ""
	}
	return " " + abandoned + " has been deleted, so what only it had may not have been found."
}
