package live

import (
	"context"
	"reflect"

	"mcremediation.io/operator/internal/cluster"
)

// refreshDrainLookups reads again what the deletion of a pod rests on, beyond the pods and budgets that the snapshot has just got.
// Dry runs call the cluster's webhooks, so their answers are kept for as long as those pods and budgets are the same.
func (r *Reader) refreshDrainLookups(ctx context.Context, s, known *cluster.Snapshot) {
	r.peers().readInto(ctx, s, r.LookupTimeout)
	switch {
	case reflect.DeepEqual(s.DrainingPods, known.DrainingPods) && reflect.DeepEqual(s.Budgets, known.Budgets):
		s.Evictions = known.Evictions
	case r.DryRunEvictions:
		r.evictions().readInto(ctx, s, r.LookupTimeout)
	}
}

// Refresh is [Reader.Refresh]. The watcher takes over the pods and budgets that it finds, which it only polls for,
// so that its next snapshot does not bring back a plan that this one has dropped.
func (w *Watcher) Refresh(ctx context.Context, known *cluster.Snapshot) (*cluster.Snapshot, error) {
	s, err := w.reader.Refresh(ctx, known)
	if err == nil {
		w.drains.adopt(s)
	}
	return s, err
}
