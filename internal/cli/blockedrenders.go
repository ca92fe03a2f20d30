package cli

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/repair"
)

// addBlockedRenders takes over what an operator has seen and no other object shows, so that the two agree.
// Without an operator, or the right to read its repairs, the diagnosis says what it cannot tell.
func (a *app) addBlockedRenders(ctx context.Context, s *cluster.Snapshot) {
	var list v1alpha1.MCRepairList
	c, err := a.client()
	if err != nil || c.List(ctx, &list, client.MatchingLabels{v1alpha1.CauseLabel: string(v1alpha1.CauseRenderBlocked)}) != nil {
		return
	}
	repairs := make([]*v1alpha1.MCRepair, len(list.Items))
	for i := range list.Items {
		repairs[i] = &list.Items[i]
	}
	s.BlockedRenders = repair.BlockedRenders(s, repairs)
}
