package controllers

import "mcremediation.io/operator/internal/source/live"

// Watcher returns the one that SetupWithManager has added, so that nothing else need keep a copy of the cluster.
func (r *Reconciler) Watcher() *live.Watcher { return r.watcher }
