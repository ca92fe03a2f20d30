package repair

import (
	"context"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/repair/execute"
	"mcremediation.io/operator/internal/repair/policy"
)

// missingRights asks anew at every look, so that a grant needs no restart. With no plan that needs an optional right, it asks nothing.
func (e *Engine) missingRights(ctx context.Context, findings []diagnosis.Finding) map[v1alpha1.Subject]policy.MissingRight {
	missing := map[v1alpha1.Subject]policy.MissingRight{}
	for i := range findings {
		for _, step := range findings[i].Steps {
			restricted, asks := e.Actions[step.Action].(execute.Restricted)
			if !asks {
				continue
			}
			if right, err := restricted.MissingRight(ctx, step); right != "" || err != nil {
				missing[findings[i].Subject] = policy.MissingRight{Action: step.Action, To: right, Err: err}
			}
		}
	}
	return missing
}
