package repair

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/internal/agent"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/repair/lease"
	"mcremediation.io/operator/internal/repair/policy"
)

// NewWorld diagnoses a snapshot, and reads the Leases, the agent pods and the optional rights. The caller adds the policies and the repairs.
func (e *Engine) NewWorld(ctx context.Context, s *cluster.Snapshot, reader client.Reader) (*World, error) {
	leases, err := lease.List(ctx, reader)
	if err != nil {
		return nil, err
	}
	var pods corev1.PodList
	if err := reader.List(ctx, &pods, client.InNamespace(e.Agents.Namespace), client.MatchingLabels{agent.LabelKey: agent.LabelValue}); err != nil {
		return nil, fmt.Errorf("listing agent pods: %w", err)
	}
	report := diagnosis.Diagnose(s)
	return &World{
		Situation: policy.Situation{Snapshot: s, Report: report, Leases: leases, Holder: e.Keeper.Holder, MissingRights: e.missingRights(ctx, report.Findings)},
		AgentPods: pods.Items,
	}, nil
}
