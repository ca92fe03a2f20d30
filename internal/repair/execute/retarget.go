package execute

import (
	"context"
	"fmt"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

// retargetNode sets a node's desiredConfig to its pool's target, with its desiredImage in image mode, or parks it.
type retargetNode struct{ nodes Nodes }

// wants is the node's desiredConfig as it is written.
func wants(node *cluster.Node) string {
	if node.Parked {
		return mco.ParkedName(node.DesiredConfig)
	}
	return node.DesiredConfig
}

func isRetargeted(node *cluster.Node, step v1alpha1.Step) bool {
	return wants(node) == step.Config && (step.Image == "" || node.DesiredImage == step.Image)
}

func (retargetNode) Begun(_ context.Context, req Request) (bool, error) {
	node := req.Snapshot.Nodes[req.Node]
	return node != nil && isRetargeted(node, req.Step), nil
}

func (a retargetNode) Apply(ctx context.Context, req Request) error {
	node, pool := req.Snapshot.Nodes[req.Node], req.Snapshot.Pools[req.Pool]
	switch {
	case node == nil || pool == nil:
		return outdatedf("Node %s or its pool is gone.", req.Node)
	case isRetargeted(node, req.Step):
		return nil
	case req.Config == mco.ParkedName(node.DesiredConfig):
	case pool.Target.Name != req.Config || req.Snapshot.Configs[req.Config] == nil:
		return outdatedf("%s is no longer the target of pool %s.", req.Config, req.Pool)
	case mco.SettledImage(req.Snapshot, pool) != req.Image:
		return outdatedf("The image of pool %s has changed.", req.Pool)
	}
	// The mark goes in the same write, so that no node leaves a stopped update unmarked.
	annotations := map[string]*string{mco.DesiredConfigAnnotation: &req.Config}
	if req.Image != "" {
		annotations[mco.DesiredImageAnnotation] = &req.Image
	}
	if req.AbandonedConfig != "" {
		annotations[v1alpha1.AbandonedConfigsAnnotation] = markValue(mco.WithAbandoned(node.Abandoned, req.AbandonedConfig))
	}
	// Parking cures nothing, and no target cures a failed validation.
	if mco.IsParkedName(req.Config) || mco.ParseReason(node.Reason).Kind.Validation() && !node.Parked {
		return a.nodes.annotate(ctx, node.Name, node.ResourceVersion, cluster.NoNote, annotations)
	}
	return a.nodes.outdate(ctx, node.Name, node.ResourceVersion, annotations)
}

func (retargetNode) Check(_ context.Context, req Request) (Progress, error) {
	if req.Image != "" {
		return Progress{Done: true, Message: fmt.Sprintf("Set desiredConfig to %s, and desiredImage to %s.", req.Config, req.Image)}, nil
	}
	return Progress{Done: true, Message: fmt.Sprintf("Set desiredConfig to %s.", req.Config)}, nil
}
