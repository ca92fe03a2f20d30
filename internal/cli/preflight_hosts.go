package cli

import (
	"context"
	"fmt"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/preflight"
	"mcremediation.io/operator/internal/repair/local"
	"mcremediation.io/operator/internal/text/terminal"
)

// parallelHosts spares the registry, from which each node pulls the agent's image.
const parallelHosts = 5

// readHosts goes on past a host that cannot be read. It has removed its agents by the time it returns, even if it was interrupted.
func (c *preflightCommand) readHosts(ctx context.Context, nodes []*cluster.Node) (*preflight.Hosts, error) {
	api, err := c.client()
	if err != nil {
		return nil, err
	}
	inspector := local.NewInspector(api, c.agentImage.find(ctx, api))
	defer func() {
		if err := inspector.Close(ctx); err != nil {
			c.warn(err.Error())
		}
	}()
	if err := inspector.Prepare(ctx); err != nil {
		return &preflight.Hosts{Failure: err.Error()}, ctx.Err()
	}
	var (
		done  atomic.Int64
		group errgroup.Group
		read  = make([]preflight.Host, len(nodes))
	)
	defer terminal.Progress(c.ErrOut, func() string { return fmt.Sprintf("Read %d of %d hosts...", done.Load(), len(nodes)) })()
	group.SetLimit(parallelHosts)
	for i := 0; i < len(nodes) && ctx.Err() == nil; i++ {
		group.Go(func() error {
			read[i] = readHost(ctx, api, inspector, nodes[i].Name)
			done.Add(1)
			return nil
		})
	}
	_ = group.Wait() // nothing returns an error
	hosts := &preflight.Hosts{}
	for i, node := range nodes {
		cluster.Put(&hosts.ByNode, node.Name, read[i])
	}
	return hosts, ctx.Err()
}

// readHost reads the Node before and after, since a scan of many hosts takes long enough for an update to begin or end.
func readHost(ctx context.Context, api client.Reader, inspector *local.Inspector, name string) preflight.Host {
	var before, after corev1.Node
	if err := api.Get(ctx, client.ObjectKey{Name: name}, &before); err != nil {
		return preflight.Host{Failure: err.Error()}
	}
	reading, err := inspector.Read(ctx, &before)
	if err == nil {
		err = api.Get(ctx, client.ObjectKey{Name: name}, &after)
	}
	if err != nil {
		return preflight.Host{Failure: err.Error()}
	}
	return preflight.JudgeHost(reading, mco.ReadNode(&before), mco.ReadNode(&after))
}
