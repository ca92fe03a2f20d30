package execute

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/internal/mco"
)

// retargetNode sets a node's desiredConfig to its pool's target.
type retargetNode struct{ client client.Client }

func (retargetNode) Begun(_ context.Context, req Request) (bool, error) {
	node := req.Snapshot.Nodes[req.Node]
	return node != nil && node.DesiredConfig == req.Config, nil
}

func (a retargetNode) Apply(ctx context.Context, req Request) error {
	node, pool := req.Snapshot.Nodes[req.Node], req.Snapshot.Pools[req.Pool]
	switch {
	case node == nil || pool == nil:
		return outdatedf("Node %s or its pool is gone.", req.Node)
	case node.DesiredConfig == req.Config:
		return nil
	case pool.Target.Name != req.Config || req.Snapshot.Configs[req.Config] == nil:
		return outdatedf("%s is no longer the target of pool %s.", req.Config, req.Pool)
	}
	return metadataPatch{
		ResourceVersion: node.ResourceVersion,
		Annotations:     map[string]*string{mco.DesiredConfigAnnotation: &req.Config},
	}.applyTo(ctx, a.client, req.Node, &corev1.Node{})
}

func (retargetNode) Check(_ context.Context, req Request) (Progress, error) {
	return Progress{Done: true, Message: fmt.Sprintf("Set desiredConfig to %s.", req.Config)}, nil
}
