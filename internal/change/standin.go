package change

import (
	"k8s.io/apimachinery/pkg/labels"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

// CheckAlone says what a proposal would do to any cluster of a release, such as 4.18 or 4.18-okd, and what only a real one could show.
func CheckAlone(release string, proposal Proposal) Preview {
	s := &cluster.Snapshot{Live: true, Version: release, Pools: map[string]*cluster.Pool{}}
	for _, name := range []string{mco.MasterPool, mco.WorkerPool} {
		s.Pools[name] = &cluster.Pool{Name: name, ConfigSelector: labels.SelectorFromSet(labels.Set{mco.RoleLabel: name})}
	}
	return Check(s, proposal)
}
