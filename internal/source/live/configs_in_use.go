package live

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

// readConfigsInUse fills a snapshot that has its nodes and pools with the sources, and with the renders that those name.
// It reports false if all the configs have to be read instead: only a cluster at rest can be judged without its history.
func (r *Reader) readConfigsInUse(ctx context.Context, s *cluster.Snapshot) bool {
	for _, n := range s.Nodes {
		if n.Failed() || n.UpdatePending() || len(n.Abandoned) > 0 {
			return false
		}
	}
	configs := r.configs()
	// The server's cache answers without decoding each render again.
	all, err := configs.metadata.List(ctx, metav1.ListOptions{ResourceVersion: "0"})
	if err != nil {
		return false
	}
	wanted, members := missingConfigs(s), mco.Assign(s)
	for _, item := range all.Items {
		if pool := mco.PoolOfRender(item.Name); len(item.Labels) > 0 || len(members.Nodes(pool)) == 0 {
			wanted.Insert(item.Name)
		}
	}
	if len(wanted) > maxGets {
		return false
	}
	s.Configs, err = configs.fetch(ctx, wanted.UnsortedList(), nil)
	return err == nil && len(s.Configs) == len(wanted)
}
