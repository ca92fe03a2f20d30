package report

import (
	"fmt"
	"slices"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/fault"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/text"
)

// Argument names a node or a pool as the commands take it.
func Argument(subject v1alpha1.Subject) string {
	if subject.Kind == v1alpha1.SubjectPool {
		return "pool/" + subject.Name
	}
	return "node/" + subject.Name
}

// Focus narrows findings to some nodes and pools. With no subjects it lets all through.
type Focus struct {
	Snapshot *cluster.Snapshot
	Members  mco.Membership
	Subjects []v1alpha1.Subject
}

// Shows reports whether a finding bears on one of the subjects.
func (f Focus) Shows(finding *v1alpha1.Finding) bool {
	return len(f.Subjects) == 0 || slices.ContainsFunc(f.Subjects, func(subject v1alpha1.Subject) bool {
		if subject.Kind == v1alpha1.SubjectPool {
			// An upgrade of any pool waits for the ClusterOperator.
			return finding.Subject.Kind == v1alpha1.SubjectClusterOperator || f.inPool(finding, subject.Name)
		}
		return slices.Contains(finding.Nodes, subject.Name) || f.holdsUp(finding, subject.Name)
	})
}

// inPool also counts a node that the pool selects but does not manage, because another pool selects it too.
func (f Focus) inPool(finding *v1alpha1.Finding, name string) bool {
	return finding.Pool == name || slices.ContainsFunc(finding.Nodes, func(node string) bool {
		pool := f.Members.PoolOf(node)
		return pool != nil && pool.Name == name || slices.Contains(f.Members.Overlap(node), name)
	})
}

// holdsUp reports whether a finding on the node's pool keeps the node from an update. A fault in the configs does so for every node.
func (f Focus) holdsUp(finding *v1alpha1.Finding, node string) bool {
	pool := f.Members.PoolOf(node)
	if pool == nil || finding.Subject != (v1alpha1.Subject{Kind: v1alpha1.SubjectPool, Name: pool.Name}) {
		return false
	}
	return fault.Describe(finding.Cause).Scope == fault.ScopeConfig || mco.RenderDegraded(pool) || !f.Snapshot.Nodes[node].DoneOn(pool.Target.Name)
}

// describeSound says of each subject that it has no finding. A node can still be waiting behind others that have one.
func (f Focus) describeSound(others []diagnosis.Finding) []string {
	if len(f.Subjects) == 0 {
		return []string{fmt.Sprintf("Nothing is stuck in %s and %s.", text.Count(len(f.Snapshot.Pools), "pool"), text.Count(len(f.Snapshot.Nodes), "node"))}
	}
	var lines []string
	for _, subject := range f.Subjects {
		if subject.Kind == v1alpha1.SubjectPool {
			lines = append(lines, fmt.Sprintf("Pool %s and its %s have no finding.", subject.Name, text.Count(len(f.Members.Nodes(subject.Name)), "node")))
		} else {
			lines = append(lines, f.describeSoundNode(f.Snapshot.Nodes[subject.Name], others))
		}
	}
	return lines
}

func (f Focus) describeSoundNode(node *cluster.Node, others []diagnosis.Finding) string {
	pool := f.Members.PoolOf(node.Name)
	if pool == nil {
		return fmt.Sprintf("Node %s has no finding, and is in none of the pools that were read.", node.Name)
	}
	var stuck []string
	for i := range others {
		if other := &others[i]; other.Pool == pool.Name && other.Subject.Kind == v1alpha1.SubjectNode {
			stuck = append(stuck, other.Subject.Name)
		}
	}
	if len(stuck) == 0 || node.DesiredConfig == pool.Target.Name {
		return fmt.Sprintf("Node %s has no finding.", node.Name)
	}
	return fmt.Sprintf("Node %s has no finding of its own. It waits for its turn in pool %s, whose update may be held up by %s.", node.Name, pool.Name, text.List(stuck))
}
