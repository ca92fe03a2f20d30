package cluster

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
)

// Pod is what matters of a pod that guards etcd or may hold up a drain.
type Pod struct {
	Namespace string
	Name      string
	UID       types.UID
	// Created is zero if a dump does not tell.
	Created time.Time
	// Node is empty for a pod that has not been scheduled.
	Node   string
	Labels labels.Set
	// Owner is the pod's controller.
	Owner Owner
	// Programs has the names of the pod's containers, and the last part of the name of each one's image.
	Programs []string
	// ToleratesCordon is true if the scheduler may put such a pod on a cordoned node.
	ToleratesCordon bool
	// Phase is empty if a dump does not tell.
	Phase corev1.PodPhase

	// Ready and NotReady are both false if a dump does not tell. NotReadySince is zero if the object does not.
	Ready, NotReady bool
	NotReadySince   time.Time

	// Evictable is false for the pods that a drain leaves alone: static pods, and those of DaemonSets until they finish.
	Evictable bool
	// Terminating is true once the pod has been deleted or evicted and has yet to go. The next three are set only then.
	Terminating bool
	// GraceEnds is when the kubelet is due to have killed the pod.
	GraceEnds time.Time
	// Stopped is true if nothing shows that the kubelet still has work to do for the pod.
	Stopped    bool
	Finalizers []string
}

// Key returns namespace/name.
func (p *Pod) Key() string { return p.Namespace + "/" + p.Name }

// ShareWith has the pod use another's copy of what is equal in both. Replicas are listed in a row, and there can be thousands.
func (p *Pod) ShareWith(other *Pod) {
	if maps.Equal(p.Labels, other.Labels) && slices.Equal(p.Programs, other.Programs) && p.Owner == other.Owner && p.Namespace == other.Namespace {
		p.Labels, p.Programs, p.Owner, p.Namespace = other.Labels, other.Programs, other.Owner, other.Namespace
	}
}

// Finished reports whether the pod has ended for good.
func (p *Pod) Finished() bool { return p.Phase == corev1.PodSucceeded || p.Phase == corev1.PodFailed }

// Owner names an object in the namespace of what it owns. It is zero if there is none.
type Owner struct{ Kind, Name string }

// String returns kind/name, or nothing.
func (o Owner) String() string {
	if o.Kind == "" {
		return ""
	}
	return o.Kind + "/" + o.Name
}

// Budget is what matters of a PodDisruptionBudget.
type Budget struct {
	Namespace string
	Name      string
	Selector  labels.Selector
	// Owner is from an owner reference. ManagedBy describes that owner, or else a tool that would undo an edit.
	Owner     Owner
	ManagedBy string

	// NeedsAll is true if the spec spares no pod, however many there are.
	NeedsAll bool
	// Relative is true if the spec depends on how many replicas the pods' controller wants.
	Relative bool
	// EvictsUnhealthy is true if unhealthyPodEvictionPolicy is AlwaysAllow.
	EvictsUnhealthy bool

	// The counts of the status. ExpectedPods is zero if they are unknown.
	DisruptionsAllowed, CurrentHealthy, DesiredHealthy, ExpectedPods int32
	// Stale is true if the status is about an earlier spec.
	Stale bool
	// Uncountable is true if the disruption controller says that it fails to work out the status.
	Uncountable bool
}

// Key returns namespace/name.
func (b *Budget) Key() string { return b.Namespace + "/" + b.Name }

// Covers reports whether the budget applies to the pod.
func (b *Budget) Covers(pod *Pod) bool {
	return b.Namespace == pod.Namespace && b.Selector.Matches(pod.Labels)
}

// Instance is what matters of a running KubeVirt machine.
type Instance struct {
	Namespace, Name string
	// Moves is true if an eviction has the machine taken away in good order, whatever its budgets say.
	// Pinned is true if it must migrate and cannot. With neither, its pod is evicted like any other.
	Moves, Pinned bool
}

// Eviction is the answer to a dry run of a pod's eviction.
type Eviction struct {
	Allowed bool
	// Refusal is text from outside.
	Refusal string
}
