package daemon_test

import (
	"errors"
	"maps"
	"os"
	"strconv"
	"strings"

	. "github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"mcremediation.io/operator/test/sim/daemon"
	"mcremediation.io/operator/test/sim/disk"
)

// unpullableImage is the one that the recordings' registry did not have.
const unpullableImage = "registry.example/os@sha256:cc"

var errNotOwnDrain = errors.New("every recorded daemon leaves the cordon to the controller")

// node is a replay's Node, in memory, with its host and its daemon.
type node struct {
	*replay
	object *corev1.Node
	// beforeOwnWrite is the Node before the daemon last changed it, which it reads once more if lagging.
	beforeOwnWrite *corev1.Node
	lagging        bool

	host      daemon.Host
	root      *os.Root
	installed files
	reboots   int
	// down is true from a reboot, and terminated from the end of a daemon's process, until the next daemon starts.
	down, terminated bool
	losesStaged      bool

	daemon *daemon.Daemon
	// next is the action that the daemon is about to take.
	next *disk.Action
}

func installNode(r *replay) *node {
	n := &node{replay: r, object: &corev1.Node{}, down: true}
	n.object.Annotations = daemon.Annotations{}
	n.patch(r.rec.Node)
	n.host = daemon.Host{Release: r.rec.Release, Rules: r.pool.rules, FIPS: r.rec.Host.FIPS}
	n.installDisk()
	n.host.OS.UnpullableImage = unpullableImage
	n.startDaemon()
	r.t.Cleanup(func() { n.daemon.Kill() })
	n.finishSync()
	n.finishSync()
	r.Expect(n.annotations()).To(Equal(r.rec.Node.annotations()), "the Node at the start")
	return n
}

func (n *node) startDaemon() {
	n.Expect(n.down || n.terminated).To(BeTrue(), "the last daemon has ended "+n.where)
	if n.down {
		if n.losesStaged {
			n.must(n.host.OS.Lose(""))
		} else {
			n.must(n.host.OS.Finalize())
		}
		n.losesStaged = false
		n.must(n.host.Boot("any"))
	}
	if n.daemon != nil {
		n.daemon.Kill()
	}
	n.daemon, n.next, n.down, n.terminated = daemon.Start(&n.host, n), nil, false, false
}

func (n *node) advance() {
	n.Expect(n.terminated).To(BeFalse(), "the daemon has ended "+n.where)
	var err error
	n.next, err = n.daemon.Advance(true)
	n.must(err)
}

// finishSync lets the daemon go on, unchecked, until it waits or is through with a sync.
func (n *node) finishSync() {
	for n.advance(); n.next != nil; {
		n.advance()
	}
}

func (n *node) annotations() daemon.Annotations { return n.object.Annotations }

func (n *node) fields() nodeFields {
	fields := nodeFields{cordoned: fieldValue(strconv.FormatBool(n.object.Spec.Unschedulable))}
	for key, value := range n.annotations() {
		fields[strings.TrimPrefix(key, daemon.Prefix)] = fieldValue(value)
	}
	return fields
}

func (n *node) patch(fields nodeFields) {
	if value, changes := fields[cordoned]; changes {
		n.object.Spec.Unschedulable = value == "true"
	}
	maps.Copy(n.object.Annotations, fields.annotations())
	n.touch()
}

func (n *node) touch() { n.object.ResourceVersion += "+" }

func (n *node) lagOnce() { n.lagging = true }

func (n *node) Node() *corev1.Node {
	if n.lagging {
		n.lagging = false
		return n.beforeOwnWrite
	}
	return n.object
}

func (n *node) Config(name string) *mcfgv1.MachineConfig {
	if n.pool.deleted[name] {
		return nil
	}
	return n.pool.renders[name]
}

// PackagesIn finds none, since the recordings' images were only names.
func (n *node) PackagesIn(string) []string { return nil }

func (n *node) Annotate(annotations daemon.Annotations) error {
	before := n.object.DeepCopy()
	if maps.Copy(n.object.Annotations, annotations); !maps.Equal(before.Annotations, n.object.Annotations) {
		n.beforeOwnWrite = before
		n.touch()
	}
	return nil
}

func (n *node) Drain() (bool, error) { return false, errNotOwnDrain }

func (n *node) Uncordon() (bool, error) { return false, errNotOwnDrain }

func (n *node) Commit(daemon.Commitment) {}

func (n *node) Reboot() { n.down, n.reboots = true, n.reboots+1 }
