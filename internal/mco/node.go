package mco

import (
	"bytes"
	"strings"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
)

const (
	// maxMessage is where the daemon itself cuts a reason.
	maxMessage = 2000
	// maxName is the longest name of an object, with room for a drain request's verb.
	maxName = 270
)

// BootAllowance is how long a daemon has after a reboot to replace its old reason.
const BootAllowance = time.Minute

// ReadNode projects a Node.
func ReadNode(node *corev1.Node) *cluster.Node {
	annotation := func(key string) string { return shared(Sanitize(node.Annotations[key], maxName)) }
	n := &cluster.Node{
		Name:             node.Name,
		UID:              node.UID,
		ResourceVersion:  node.ResourceVersion,
		Labels:           sharedLabels(node.Labels),
		Created:          node.CreationTimestamp.UTC(),
		Deleting:         node.DeletionTimestamp != nil,
		CurrentConfig:    annotation(CurrentConfigAnnotation),
		DesiredConfig:    annotation(DesiredConfigAnnotation),
		State:            cluster.State(annotation(StateAnnotation)),
		Reason:           readMessage(node.Annotations[ReasonAnnotation]),
		FinalizeFailure:  readMessage(node.Annotations[FinalizeFailureAnnotation]),
		DesiredDrain:     annotation(DesiredDrainAnnotation),
		LastAppliedDrain: annotation(LastAppliedDrainAnnotation),
		Rebooting:        node.Annotations[PostConfigActionAnnotation] == "Rebooting",
		ImageMode:        node.Annotations[CurrentImageAnnotation] != "" || node.Annotations[DesiredImageAnnotation] != "",
		CurrentImage:     readImage(node.Annotations[CurrentImageAnnotation]),
		DesiredImage:     readImage(node.Annotations[DesiredImageAnnotation]),
		Topology:         configv1.TopologyMode(annotation(TopologyAnnotation)),
		Reported:         lastWrite(node, StateAnnotation),
		Assigned:         lastWrite(node, DesiredConfigAnnotation),
		Cordoned:         node.Spec.Unschedulable,
		CordonedSince:    cordonedSince(node),
		BootID:           node.Status.NodeInfo.BootID,
	}
	n.Note, n.Abandoned = NoteIn(node.Annotations[ReasonAnnotation]), readAbandoned(node.Annotations[v1alpha1.AbandonedConfigsAnnotation])
	n.Mended = n.BootID != "" && node.Annotations[v1alpha1.MendedAnnotation] == n.BootID
	if n.Note != cluster.NoNote {
		n.Noted = lastWrite(node, ReasonAnnotation)
	}
	if n.Cordoned {
		n.CordonedBy, n.Machine = managerOf(node, "unschedulable"), Sanitize(node.Annotations[machineAnnotation], maxName)
	}
	n.DesiredConfig, n.Parked = strings.CutSuffix(n.DesiredConfig, parkedSuffix)
	for _, c := range node.Status.Conditions {
		switch c.Type {
		case corev1.NodeReady:
			n.Ready, n.ReadySince = c.Status == corev1.ConditionTrue, c.LastTransitionTime.UTC()
			if !n.Ready {
				n.Unreachable, n.ReadyMessage = c.Status == corev1.ConditionUnknown, readMessage(c.Message)
			}
		case corev1.NodeDiskPressure, corev1.NodeNetworkUnavailable:
			n.Impaired = n.Impaired || c.Status != corev1.ConditionFalse
		}
	}
	return n
}

// lastWrite dates a field, which carries no time, by the last write of whoever set it.
func lastWrite(object metav1.Object, field string) time.Time {
	var last time.Time
	for _, entry := range object.GetManagedFields() {
		if entry.Time != nil && entry.Time.After(last) && entry.Subresource == "" && manages(entry, field) {
			last = entry.Time.UTC()
		}
	}
	return last
}

// managerOf names whoever set a field. It is empty if the object does not tell.
func managerOf(object metav1.Object, field string) (manager string) {
	for _, entry := range object.GetManagedFields() {
		if manages(entry, field) {
			manager = Sanitize(entry.Manager, maxName)
		}
	}
	return manager
}

// manages reports whether a field manager has set a field of that name.
func manages(entry metav1.ManagedFieldsEntry, field string) bool {
	return entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:`+field+`"`))
}

func cordonedSince(node *corev1.Node) time.Time {
	for _, taint := range node.Spec.Taints {
		if node.Spec.Unschedulable && taint.Key == corev1.TaintNodeUnschedulable && taint.TimeAdded != nil {
			return taint.TimeAdded.UTC()
		}
	}
	return time.Time{}
}

// IsControlPlane reports whether the node is a master or an arbiter, and so runs a member of etcd.
func IsControlPlane(n *cluster.Node) bool {
	const role = "node-role.kubernetes.io/"
	return n.Labels.Has(role+"master") || n.Labels.Has(role+"control-plane") || n.Labels.Has(role+"arbiter")
}

// RunsPackageRHEL reports whether a node runs RHEL from packages, and not from an image of CoreOS.
func RunsPackageRHEL(n *cluster.Node) bool { return n.Labels["node.openshift.io/os_id"] == "rhel" }

func isWindows(n *cluster.Node) bool { return n.Labels[corev1.LabelOSStable] == "windows" }

// SingleNode reports whether the control plane is meant to have one node.
// It goes by the topology: a cluster that has lost two of its three masters is not a single node.
func SingleNode(s *cluster.Snapshot) bool {
	if s.Topology != "" {
		return s.Topology == configv1.SingleReplicaTopologyMode
	}
	single := false
	for _, n := range s.Nodes {
		if n.Topology != "" && n.Topology != configv1.SingleReplicaTopologyMode {
			return false
		}
		single = single || n.Topology != ""
	}
	return single
}

// Untouchable says why repairs must leave the node alone, as a clause such as "it runs Windows".
// It is empty if they need not.
func Untouchable(n *cluster.Node) string {
	switch {
	case n.Labels[v1alpha1.ExcludeLabel] == "true":
		return "it is labelled " + v1alpha1.ExcludeLabel + "=true"
	case isWindows(n):
		return "it runs Windows"
	}
	return ""
}

// Draining reports whether the MCO may be evicting the node's pods.
func Draining(n *cluster.Node) bool {
	if n.DesiredDrain != "" {
		return n.DrainOutstanding() && strings.HasPrefix(n.DesiredDrain, drainPrefix)
	}
	// Before 4.11 the daemon drains, and leaves no record but the cordon.
	if n.Failed() {
		return ParseReason(n.Reason).Kind == ReasonDrain
	}
	return n.Cordoned && n.State == cluster.StateWorking
}

// Drained reports whether the MCO has cordoned and fully drained the node, so that a reboot costs no workload.
func Drained(n *cluster.Node) bool {
	if !n.Cordoned {
		return false
	}
	if n.DesiredDrain != "" || n.LastAppliedDrain != "" {
		return !n.DrainOutstanding() && strings.HasPrefix(n.LastAppliedDrain, drainPrefix)
	}
	// Before 4.11 an administrator's cordon looks the same: only an error that comes after the drain proves one.
	if n.State != cluster.StateDegraded {
		return false
	}
	switch reason := ParseReason(n.Reason); reason.Kind {
	case ReasonApply, ReasonOSUpdate:
		return n.UpdatePending()
	case ReasonFileMismatch, ReasonImageMismatch:
		return reason.Config != "" && reason.Config != n.CurrentConfig
	default:
		return false
	}
}

// DrainedFor returns the config that the node was last drained for, if it has not been uncordoned by the MCO since.
func DrainedFor(n *cluster.Node) string {
	config, drained := strings.CutPrefix(n.LastAppliedDrain, drainPrefix)
	if !drained {
		return ""
	}
	return config
}

// WouldSkipDrain reports whether an update to the config would reboot the node with its workloads on it:
// the daemon takes an earlier drain as still good, although somebody has uncordoned the node since.
func WouldSkipDrain(n *cluster.Node, config string) bool {
	return !n.Cordoned && config != "" && DrainedFor(n) == config
}
