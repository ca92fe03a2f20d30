package cluster

import (
	"time"

	configv1 "github.com/openshift/api/config/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
)

// State is what a node's daemon last reported.
type State string

// The daemon's states.
const (
	StateDone           State = "Done"
	StateWorking        State = "Working"
	StateDegraded       State = "Degraded"
	StateUnreconcilable State = "Unreconcilable"
)

// Note is something that we have appended to a node's reason. The daemon's next report wipes it out.
type Note uint8

// The notes.
const (
	NoNote Note = iota
	// NoteAsked waits for that report.
	NoteAsked
	// NoteOutdated says that the reason is from before a step that is meant to cure it.
	NoteOutdated
)

// Node is what matters of a Node. A kubelet's heartbeat changes nothing in it but ResourceVersion.
type Node struct {
	Name            string
	UID             types.UID
	ResourceVersion string
	Labels          labels.Set
	Created         time.Time
	Deleting        bool

	// The daemon's annotations. Reason is text from outside: bounded and free of control characters, but not trusted.
	CurrentConfig    string
	DesiredConfig    string
	State            State
	Reason           string
	DesiredDrain     string
	LastAppliedDrain string
	Rebooting        bool
	// FinalizeFailure is why the update that was staged before the last reboot was dropped, if it was. It is text from outside.
	FinalizeFailure string
	// Mended is true if a person has said, in this boot, that the cause of that is gone.
	Mended bool
	// ImageMode is true if the node boots an image that is built on the cluster.
	ImageMode bool
	// CurrentImage and DesiredImage are such images, without any credentials. An empty one stands for the config's own OS image.
	CurrentImage, DesiredImage string
	// Topology is the MCO's copy of the control plane's topology. It is empty before 4.8.
	Topology configv1.TopologyMode

	// Note is not part of Reason. Noted is no earlier than when it was added, or zero.
	Note  Note
	Noted time.Time
	// Parked is true if we have spoilt the name in desiredConfig, so that the daemon applies nothing. DesiredConfig is the name as it was.
	Parked bool
	// Abandoned are the configs whose update we have seen stop midway, and have not cleared up after.
	Abandoned []string

	// Reported is when the daemon last changed its annotations, and Assigned is no earlier than the last
	// change of DesiredConfig. Each is zero if the object does not tell.
	Reported, Assigned time.Time
	// ReportedBy is set for a node that a dump lacks. It names the pool whose condition gave the node's reason.
	ReportedBy string

	// Cordoned is spec.unschedulable. CordonedSince is zero if the object does not tell.
	Cordoned      bool
	CordonedSince time.Time
	// CordonedBy is the field manager that cordoned the node, if the object tells.
	CordonedBy string
	// Machine is the node's Machine, as namespace/name. It is set only while the node is cordoned.
	Machine string
	// Ready is the Ready condition, and ReadySince is when that last changed.
	Ready      bool
	ReadySince time.Time
	// Unreachable is true if the kubelet has stopped reporting. ReadyMessage says why the node is not Ready, and is text from outside.
	Unreachable  bool
	ReadyMessage string
	// Impaired is true under disk pressure or with no network, which the MCO counts as not ready.
	Impaired bool
	BootID   string
}

// Failed reports whether the daemon's last word was an error. That stays so all through a recovery.
func (n *Node) Failed() bool { return n.State == StateDegraded || n.State == StateUnreconcilable }

// UpdatePending reports whether the node has been given a config or an image that it has not completed.
func (n *Node) UpdatePending() bool { return n.CurrentConfig != n.DesiredConfig || n.ImagePending() }

// ImagePending reports whether the node is to change its image, enter image mode or leave it.
func (n *Node) ImagePending() bool { return n.CurrentImage != n.DesiredImage }

// DoneOn reports whether the node has completed the named config and wants no other, nor another image.
func (n *Node) DoneOn(config string) bool {
	return n.State == StateDone && n.CurrentConfig == config && !n.UpdatePending()
}

// Serving reports whether the node takes workloads.
func (n *Node) Serving() bool { return n.Ready && !n.Impaired && !n.Cordoned }

// DrainOutstanding reports whether a drain or an uncordon has been requested and not yet carried out.
// Until it is, the daemon ignores everything else.
func (n *Node) DrainOutstanding() bool { return n.DesiredDrain != n.LastAppliedDrain }

// SilentSinceReady reports whether the daemon is known to have written nothing since the node last became Ready.
// Its state and reason may then be from an earlier boot.
func (n *Node) SilentSinceReady() bool {
	return !n.Reported.IsZero() && n.Reported.Before(n.ReadySince)
}
