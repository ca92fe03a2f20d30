package repair

import (
	"context"
	"fmt"

	"mcremediation.io/operator/api/v1alpha1"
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
