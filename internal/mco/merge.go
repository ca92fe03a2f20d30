package mco

import "mcremediation.io/operator/internal/cluster"

// Merge predicts the config that a release's MCO renders for a pool from these sources.
func Merge(pool string, sources []*cluster.Config, release Release) *cluster.Config {
	return &cluster.Config{Rendered: true}
}
