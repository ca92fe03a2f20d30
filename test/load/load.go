// Package load fills an API server with a large, healthy cluster, for benchmarks.
// Its objects have the size and shape of real ones, and the same Size gives the same objects, keys aside.
package load

import (
	"context"
	"errors"
	"fmt"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Masters is the number of control-plane nodes. They come first.
const Masters = 3

const parallelWrites = 8

// Size says how large a cluster is.
type Size struct {
	// Nodes have about 14 kB each. Those after the masters are dealt out among the other pools.
	Nodes int
	// Pools counts master, worker and the custom pools.
	Pools int
	// RendersPerPool counts a pool's rendered configs, of about 165 kB each. Its nodes run the newest.
	RendersPerPool int
}

// Standard returns the benchmarks' cluster: so many nodes, 10 pools and 300 rendered configs.
func Standard(nodes int) Size { return Size{Nodes: nodes, Pools: 10, RendersPerPool: 30} }

// PoolOf returns the name of the pool that the node with the given index is in.
func (s Size) PoolOf(node int) string {
	if node < Masters {
		return poolName(0)
	}
	return poolName(1 + (node-Masters)%(s.Pools-1))
}

// Target returns the name of the rendered config that a pool's nodes run.
func (s Size) Target(pool string) string { return renderName(pool, 0) }

// Objects returns the whole cluster, each object with its kind, as a dump would have it.
func (s Size) Objects() []client.Object {
	var objects []client.Object
	add := func(object client.Object, kind schema.GroupVersionKind) {
		object.GetObjectKind().SetGroupVersionKind(kind)
		objects = append(objects, object)
	}
	for i := range s.Nodes {
		add(s.Node(i), corev1.SchemeGroupVersion.WithKind("Node"))
	}
	for i := range s.Pools {
		add(s.pool(poolName(i)), mcfgv1.GroupVersion.WithKind("MachineConfigPool"))
		for _, config := range s.configs(poolName(i)) {
			add(config, mcfgv1.GroupVersion.WithKind("MachineConfig"))
		}
	}
	return objects
}

// configs returns a pool's own sources, and then its renders, the oldest first.
func (s Size) configs(pool string) []*mcfgv1.MachineConfig {
	var configs []*mcfgv1.MachineConfig
	for _, source := range ownSources(pool) {
		configs = append(configs, source.machineConfig(pool))
	}
	for age := s.RendersPerPool - 1; age >= 0; age-- {
		configs = append(configs, Render(pool, age))
	}
	return configs
}

// Fill creates the cluster. The client's scheme needs the core and MachineConfig types.
func Fill(ctx context.Context, c client.Client, size Size) error {
	if size.Nodes < Masters || size.Pools < 2 || size.RendersPerPool < 1 {
		return errors.New("a cluster needs at least three nodes, two pools and one render for each pool")
	}
	// Configs go first and pools last, so that the cluster is healthy at every moment.
	if err := createConfigs(ctx, c, size); err != nil {
		return fmt.Errorf("creating MachineConfigs: %w", err)
	}
	if err := each(ctx, size.Nodes, func(ctx context.Context, i int) error { return c.Create(ctx, size.Node(i)) }); err != nil {
		return fmt.Errorf("creating nodes: %w", err)
	}
	if err := each(ctx, size.Pools, func(ctx context.Context, i int) error { return CreateWithStatus(ctx, c, size.pool(poolName(i))) }); err != nil {
		return fmt.Errorf("creating pools: %w", err)
	}
	return nil
}

func createConfigs(ctx context.Context, c client.Client, size Size) error {
	return each(ctx, size.Pools, func(ctx context.Context, i int) error {
		for _, config := range size.configs(poolName(i)) {
			if err := c.Create(ctx, config); err != nil {
				return err
			}
		}
		return nil
	})
}

func each(ctx context.Context, count int, do func(context.Context, int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelWrites)
	for i := range count {
		group.Go(func() error { return do(ctx, i) })
	}
	return group.Wait()
}
