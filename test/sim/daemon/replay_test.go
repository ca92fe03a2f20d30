package daemon_test

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/test/recordings"
	"mcremediation.io/operator/test/sim/daemon"
	"mcremediation.io/operator/test/sim/disk"
	"mcremediation.io/operator/test/sim/ostree"
)

// TestReplay runs the simulated daemon in lockstep with each recording of the real one.
//
// Compared, one for one and in order, retries included:
//   - each write to the Node, with just the annotations that it changes;
//   - each path that is written, removed or linked, each command, each note of a pending config, and each reboot;
//   - that the daemon does nothing while a drain or an uncordon is unanswered, or where the recording has a long silence;
//   - that each recorded entry of the log has been made;
//   - each new target of the pool, with what the simulation renders;
//   - at the end, and again after one more try: the Node, the reboots, the booted image, kernel arguments and packages,
//     and every file's contents, mode or link, which is where a unit's state shows.
//
// Taken from the recording, since it varies from run to run:
//   - when a step or a controller's write falls among the daemon's actions. The controllers' writes are inputs;
//   - how many retries there are, and when. A sync runs when the recording has its next action, or a long silence;
//   - whether a retry read the Node before the daemon's own last report had reached its cache.
//
// Not compared: the commands in unmodelled, and the paths in unrecorded.
func TestReplay(t *testing.T) {
	names, err := fs.Glob(recordings.Daemon, "daemon/*/*.json")
	NewWithT(t).Expect(names, err).To(HaveLen(88))
	for _, name := range names {
		t.Run(strings.TrimSuffix(strings.TrimPrefix(name, "daemon/"), ".json"), func(t *testing.T) {
			rec, err := load(name)
			NewWithT(t).Expect(err).NotTo(HaveOccurred())
			newReplay(t, rec).play()
		})
	}
}

// unmodelled are the starts of commands that change nothing which a simulated host has.
var unmodelled = []string{"cp --recursive ", "nice -- ionice -c 3 oc image extract "}

// unrecorded are the starts of paths that the recordings' lists of files leave out, or catch only by chance.
// The daemon's writes to its own directory are still compared as actions, but for its noorig stamps.
var unrecorded = []string{"/proc/", ostree.StateDir, "/etc/machine-config-daemon/", "/etc/mco/.internal-registry-pull-secret.json"}

// A silence of so many seconds is long. A failing daemon retries every minute, and any other reacts at once.
const (
	longWhileFailing = 70
	longOtherwise    = 10
)

func startsWithAny(text string, starts []string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(text, start) })
}

const firstNode = "node-0"

type replay struct {
	*WithT
	t     *testing.T
	rec   *recording
	pool  *pool
	nodes map[string]*node
	// where is the place in the recording, for a failure's message.
	where string
}

func newReplay(t *testing.T, rec *recording) *replay {
	r := &replay{WithT: NewWithT(t), t: t, rec: rec, nodes: map[string]*node{}}
	r.pool = newPool(r)
	return r
}

// node installs a node when it is first named.
func (r *replay) node(name string) *node {
	if name = cmp.Or(name, firstNode); r.nodes[name] == nil {
		r.nodes[name] = installNode(r)
	}
	return r.nodes[name]
}

func (r *replay) must(err error) {
	r.t.Helper()
	r.Expect(err).NotTo(HaveOccurred(), r.where)
}

func (r *replay) play() {
	first := r.node(firstNode)
	for i, s := range r.rec.Steps {
		r.where = fmt.Sprintf("after %s at %d s", s.Do, s.At)
		r.perform(s)
		r.follow(s.Then)
		if s.Do == "holdNext" || s.Do == "slowNextSync" {
			first.expectHeld()
		}
		if i+1 < len(r.rec.Steps) && first.isLong(r.rec.Steps[i+1].At-s.lastAt()) {
			first.expectSilence()
		}
	}
	r.where = "at the end"
	r.compareEnd()
	if r.rec.Final.Node.annotations()[daemon.State] == daemon.Working {
		return // the recording stops in the middle of an update
	}
	r.where = "after one more try"
	first.touch()
	first.finishSync()
	first.finishSync()
	r.compareEnd()
}

func (r *replay) follow(events []event) {
	for _, e := range events {
		switch n := r.node(e.Node); {
		case e.Repeat != nil:
			for range e.At {
				r.follow(e.Repeat)
			}
		case e.PoolTarget != "":
			r.Expect(r.pool.retarget()).To(Equal(e.PoolTarget), r.where)
		case e.By == "controller":
			r.actAsController(n, e.Set)
		case e.Log != "":
			r.Expect(n.host.Log()).To(ContainElement(e.Log), r.where)
		case e.Reboot:
			r.Expect(n.down).To(BeTrue(), "the host is down %s", r.where)
		case e.DaemonStarted:
			n.startDaemon()
		case !startsWithAny(e.Run, unmodelled):
			r.Expect(e.actions()).NotTo(BeEmpty(), r.where)
			for _, action := range e.actions() {
				n.expect(action)
			}
		}
	}
}

func (r *replay) actAsController(n *node, fields nodeFields) {
	if _, answers := fields.annotations()[daemon.LastAppliedDrain]; answers {
		n.expectSilence()
	}
	n.patch(fields)
}

func (r *replay) compareEnd() {
	first, want, reboots := r.node(firstNode), r.rec.Final, 0
	for _, n := range r.nodes {
		reboots += n.reboots
	}
	r.Expect(r.pool.render()).To(Equal(r.pool.target), "the target "+r.where)
	r.Expect(r.pool.described).To(Equal(r.rec.Rendered), "the renders "+r.where)
	r.Expect(first.fields()).To(Equal(want.Node), "the Node "+r.where)
	booted := first.host.OS.Booted()
	r.Expect(booted.Image).To(Equal(want.Image), "the image "+r.where)
	if want.KernelArguments != nil {
		r.Expect(booted.KernelArguments).To(HaveExactElements(want.KernelArguments), "the kernel arguments "+r.where)
		r.Expect(booted.Packages).To(HaveExactElements(want.Packages), "the packages "+r.where)
	}
	r.Expect(reboots).To(Equal(want.Reboots), "the reboots "+r.where)
	r.Expect(first.changedFiles()).To(Equal(want.Files.recorded()), "the files "+r.where)
}

func (n *node) isLong(seconds int) bool {
	return seconds >= longWhileFailing || seconds >= longOtherwise && !n.daemon.Failing() && n.next == nil && !n.down
}

// expect has the daemon take its next action, which must be this one, and run up to the one after.
func (n *node) expect(want disk.Action) {
	if n.next == nil && want == (daemon.Annotations{daemon.State: daemon.Working}).Action() && n.worksOnlyOnAStaleRead() {
		n.lagOnce()
	}
	if n.next == nil {
		n.advance() // which may only finish a sync that was waiting
	}
	if n.next == nil {
		n.touch() // as do the writes that the recordings leave out
		n.advance()
	}
	n.Expect(n.next).To(Equal(&want), "the daemon's next action "+n.where)
	n.advance()
}

// worksOnlyOnAStaleRead is true of a node that has failed, or is Done with all that it should have.
func (n *node) worksOnlyOnAStaleRead() bool {
	a := n.annotations()
	return a.Failed() || a[daemon.CurrentImage] != "" && a[daemon.CurrentImage] == a[daemon.DesiredImage] && a[daemon.CurrentConfig] == a[daemon.DesiredConfig]
}

// expectSilence lets the daemon finish a sync that was waiting, and begin another if one is due.
func (n *node) expectSilence() {
	for range 2 {
		n.Expect(n.next).To(BeNil(), "an action that the real daemon did not take "+n.where)
		n.advance()
	}
	n.Expect(n.next).To(BeNil(), "an action that the real daemon did not take "+n.where)
}

func (n *node) expectHeld() {
	n.expectSilence()
	n.Expect(n.daemon.Held()).To(BeTrue(), "the daemon is held "+n.where)
}
