package repair

import (
	"time"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
)

// BlockedRenders says since when each pool has waited for a render, as far as an open repair has that on record. No object
// dates the deletion of a config, so this is how the CLI, or an operator that has restarted, knows what the operator saw.
func BlockedRenders(s *cluster.Snapshot, repairs []*v1alpha1.MCRepair) map[string]time.Time {
	since := map[string]time.Time{}
	for _, r := range repairs {
		f := &r.Status.Finding
		if f.Cause != v1alpha1.CauseRenderBlocked || f.Since == nil || r.Status.Phase.Finished() || s.Pools[f.Pool] == nil {
			continue
		}
		// An operator that has stopped leaves its repairs open, whatever has been rendered since.
		if target := s.Configs[s.Pools[f.Pool].Target.Name]; target == nil || !target.Created.After(f.Since.Time) {
			since[f.Pool] = f.Since.Time
		}
	}
	return since
}
