package daemon

import (
	"fmt"
	"maps"
	"strings"

	"mcremediation.io/operator/test/sim/disk"
)

// Prefix starts the name of each of the MCO's annotations.
const Prefix = "machineconfiguration.openshift.io/"

// The MCO's annotations on a Node.
const (
	CurrentConfig    = Prefix + "currentConfig"
	DesiredConfig    = Prefix + "desiredConfig"
	CurrentImage     = Prefix + "currentImage"
	DesiredImage     = Prefix + "desiredImage"
	State            = Prefix + "state"
	Reason           = Prefix + "reason"
	DesiredDrain     = Prefix + "desiredDrain"
	LastAppliedDrain = Prefix + "lastAppliedDrain"
	PostConfigAction = Prefix + "post-config-action"
	FinalizeFailure  = Prefix + "ostree-finalize-staged-failure"
	Topology         = Prefix + "controlPlaneTopology"
)

// The daemon's states.
const (
	Done           = "Done"
	Working        = "Working"
	Degraded       = "Degraded"
	Unreconcilable = "Unreconcilable"
)

// Annotations are some or all of a Node's annotations.
type Annotations map[string]string

// Failed reports whether the state is Degraded or Unreconcilable.
func (a Annotations) Failed() bool { return a[State] == Degraded || a[State] == Unreconcilable }

// Action returns the action that changes these annotations in one write.
func (a Annotations) Action() disk.Action {
	return disk.Action{Verb: Set, Object: strings.ReplaceAll(fmt.Sprintf("%q", map[string]string(a)), Prefix, "")}
}

func (a Annotations) drainAnswered() bool { return a[DesiredDrain] == a[LastAppliedDrain] }

// now returns the Node's present annotations, which may have changed since the sync read them.
func (d *Daemon) now() Annotations { return d.cluster.Node().Annotations }

// annotate keeps trying, so that a fault of the simulation's own API server does not show as one of the host.
func (d *Daemon) annotate(annotations Annotations) {
	changes, now := maps.Clone(annotations), d.now()
	maps.DeleteFunc(changes, func(key, value string) bool { return now[key] == value })
	if len(changes) > 0 {
		d.announce(changes.Action())
	}
	d.await(func() (bool, error) { return true, d.cluster.Annotate(annotations) })
}

func (d *Daemon) setDone(s setup) {
	done := Annotations{CurrentConfig: s.Name, State: Done, Reason: ""}
	if s.image != "" || d.now()[CurrentImage] != "" {
		done[CurrentImage] = s.image
	}
	d.annotate(done)
}
