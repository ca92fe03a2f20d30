package host_test

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/internal/agent"
)

const daemonDir = "/etc/machine-config-daemon"

func lostArgument(t *testing.T) *node {
	return newNode(t).boot("keep=1").wants(osSpec{Image: oldImage, Arguments: []string{"keep=1", "key=" + secret}})
}

func redoRequest(redo agent.Redo) agent.Request {
	return agent.Request{BootID: "boot-1", StepID: "step", Config: "rendered-1", Redo: redo}
}

// startRedo begins a step, and returns once the daemon has something to take. It does not read the copy.
func (n *node) startRedo(ctx context.Context, redo agent.Redo) <-chan agent.Result {
	n.t.Helper()
	original, err := os.Stat(n.path(configFile))
	n.must(err)
	result := make(chan agent.Result, 1)
	go func() { result <- n.RedoOSUpdate(ctx, redoRequest(redo)) }()
	NewWithT(n.t).Eventually(func() bool {
		if len(result) > 0 {
			n.t.Fatalf("the step ended early: %+v", <-result)
		}
		now, err := os.Stat(n.path(configFile))
		return err == nil && !os.SameFile(now, original) && (!redo.Forcefile || n.exists(forcefile))
	}, time.Minute, time.Millisecond).Should(BeTrue())
	return result
}

// killed returns the node as it would be if its agent died now.
func (n *node) killed() *node {
	left := newNode(n.t)
	n.must(exec.Command("cp", "-aT", n.dir, left.dir).Run())
	left.WithoutChroot()
	return left
}

type diskCopy struct {
	Kind     string
	Metadata struct{ Name, UID string }
	Spec     struct {
		osSpec
		FIPS   bool
		Config json.RawMessage
	}
}

// readAsDaemon reads the copy on the disk.
func (n *node) readAsDaemon() (c diskCopy) {
	data, err := os.ReadFile(n.path(configFile))
	n.must(err)
	n.must(json.Unmarshal(data, &c))
	return c
}

func fingerprints(arguments ...string) (all []uint32) {
	for _, argument := range arguments {
		all = append(all, agent.Fingerprint([]byte(argument)))
	}
	return all
}

func TestTheTrueCopyDescribesTheBootedDeployment(t *testing.T) {
	type list = []string
	for name, c := range map[string]struct {
		arguments    string
		packages     list
		earlier      agent.Redo
		wanted, want osSpec
	}{
		"everything lost": {
			arguments: "keep=1", wanted: osSpec{newImage, list{"keep=1 new=1"}, list{"usbguard"}, "realtime"},
			want: osSpec{oldImage, list{"keep=1"}, list{}, "default"},
		},
		"an argument replaced, and one added by hand": {
			arguments: "old=1 own=1 keep=1", earlier: agent.Redo{Arguments: fingerprints("old=1", "keep=1")},
			wanted: osSpec{Image: oldImage, Arguments: list{"keep=1", "new=1"}}, want: osSpec{oldImage, list{"old=1", "keep=1"}, list{}, "default"},
		},
		"an argument that the OS has too": {
			arguments: "rw a a", earlier: agent.Redo{Arguments: fingerprints("rw", "a", "a")},
			wanted: osSpec{Image: oldImage, Arguments: list{"rw", "b"}}, want: osSpec{oldImage, list{"rw", "a", "a"}, list{}, "default"},
		},
		"an extension and a kernel that were to go, and a package added by hand": {
			packages: list{"krb5-workstation", "sysstat", "kernel-rt-core"},
			earlier:  agent.Redo{Extensions: list{"kerberos"}, Packages: map[string]string{"kerberos": "krb5-workstation"}},
			wanted:   osSpec{Image: oldImage}, want: osSpec{oldImage, list{}, list{"kerberos"}, "realtime"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g, n := NewWithT(t), newNode(t).boot(c.arguments, c.packages...).wants(c.wanted)
			want, original := n.readAsDaemon(), n.tree(daemonDir)[configFile]
			want.Metadata.Name, want.Spec.osSpec = "rendered-1.as-booted", c.want

			result := n.startRedo(t.Context(), c.earlier)
			g.Expect(n.readAsDaemon()).To(Equal(want))
			expectOutcome(t, <-result, agent.Done, "has read the true copy")
			g.Expect(n.tree(daemonDir)).To(HaveLen(1))
			g.Expect(n.tree(backups)).To(HaveKeyWithValue(backups+"/step/files"+configFile, "600"+strings.TrimPrefix(original, "644")))
			g.Expect(n.exists(forcefile)).To(BeFalse())
			expectRepeated(t, n.RedoOSUpdate(t.Context(), redoRequest(c.earlier)), agent.Done)
		})
	}
}

func TestARedoThatIsStoppedPutsTheOriginalBack(t *testing.T) {
	for _, redo := range []agent.Redo{{}, {Forcefile: true}} {
		n := lostArgument(t)
		before := n.tree(daemonDir)
		ctx, stop := context.WithCancel(t.Context())
		result := n.startRedo(ctx, redo)
		if redo.Forcefile {
			n.readAsDaemon() // such a daemon reads it in vain
		}
		stop()
		expectOutcome(t, <-result, agent.Interrupted, "was stopped")
		expectRepeated(t, n.RedoOSUpdate(t.Context(), redoRequest(redo)), agent.Interrupted)
		n.expectTree(daemonDir, before)
		n.expectTree("/run", tree{})
	}
}

func TestTheTrueCopyOfAKilledAgentIsWithdrawnUnlessItWasTaken(t *testing.T) {
	for _, redo := range []agent.Redo{{}, {Forcefile: true}} {
		g, n := NewWithT(t), lostArgument(t)
		before := n.tree(daemonDir)
		ctx, stop := context.WithCancel(t.Context())
		result := n.startRedo(ctx, redo)
		waiting := n.killed()
		stop()
		<-result
		taken := waiting.killed() // that reads the one that it is copied from, so the two change roles
		waiting, taken = taken, waiting
		if redo.Forcefile {
			taken.must(os.Remove(taken.path(forcefile)))
		}

		expectOutcome(t, waiting.WithdrawForce(t.Context(), redoRequest(redo)), agent.Done, "")
		expectRepeated(t, waiting.RedoOSUpdate(t.Context(), redoRequest(redo)), agent.Interrupted)
		waiting.expectTree(daemonDir, before)
		g.Expect(waiting.exists(forcefile)).To(BeFalse())

		expectOutcome(t, taken.WithdrawForce(t.Context(), redoRequest(redo)), agent.TooLate, "")
		g.Expect(taken.readAsDaemon().Metadata.Name).To(Equal("rendered-1.as-booted"))
		g.Expect(taken.tree(daemonDir)).To(HaveLen(1))
	}
}

func TestARedoThatWasWithdrawnBeforeItRanDoesNothing(t *testing.T) {
	n := lostArgument(t)
	before := n.tree(daemonDir)
	expectOutcome(t, n.WithdrawForce(t.Context(), redoRequest(agent.Redo{})), agent.NothingToDo, "")
	expectRepeated(t, n.RedoOSUpdate(t.Context(), redoRequest(agent.Redo{})), agent.Interrupted)
	n.expectTree(daemonDir, before)
}

func TestAForcedRedoKeepsWhatHasDrifted(t *testing.T) {
	g, n := NewWithT(t), lostArgument(t)
	n.write("/etc/a", "edited", 0o644)
	result := n.startRedo(t.Context(), agent.Redo{Forcefile: true})
	n.must(os.Remove(n.path(forcefile)))
	expectOutcome(t, <-result, agent.Done, "took the forcefile")
	g.Expect(n.readAsDaemon().Spec.Arguments).To(Equal([]string{"keep=1"}))
	g.Expect(n.tree(backups)).To(HaveKeyWithValue(backups+"/step/files/etc/a", "600 edited"))
}

func TestOnlyAWrongPendingDeploymentIsDropped(t *testing.T) {
	g, n := NewWithT(t), newNode(t).boot("keep=1").wants(osSpec{Image: oldImage, Arguments: []string{"keep=1"}})
	before := n.tree(daemonDir)
	n.stage("keep=1 own=1")
	expectOutcome(t, n.RedoOSUpdate(t.Context(), redoRequest(agent.Redo{})), agent.NothingToDo, "has booted all")
	g.Expect(n.changes()).To(BeEmpty())

	n.stage("own=1")
	expectOutcome(t, n.RedoOSUpdate(t.Context(), redoRequest(agent.Redo{})), agent.Mended, "no reboot")
	g.Expect(n.changes()).To(Equal("cleanup -p"))
	n.expectTree(daemonDir, before)
}

func TestQuotesThatTheBootLoaderHasMovedAreNoDifference(t *testing.T) {
	n := newNode(t).boot(`osi="A"`).wants(osSpec{Image: oldImage, Arguments: []string{`osi="A"`}})
	n.write("/proc/cmdline", `"osi=A"`, 0o644)
	n.stage("")
	expectOutcome(t, n.RedoOSUpdate(t.Context(), redoRequest(agent.Redo{})), agent.Mended, "no reboot")
}

func TestRoomInBootIsJudgedByWhatTheNodeGoesOnTo(t *testing.T) {
	full := func(n *node) *node {
		n.write("/boot/ostree/rhcos-0/initramfs.img", "", 0o644)
		n.must(os.Truncate(n.path("/boot/ostree/rhcos-0/initramfs.img"), 15<<40)) // it is sparse, and larger than any disk here
		return n
	}
	for _, next := range []agent.Redo{{NextImage: fingerprints(newImage)[0]}, {NextKernel: "realtime"}} {
		expectOutcome(t, full(lostArgument(t)).RedoOSUpdate(t.Context(), redoRequest(next)), agent.Refused, "/boot has")
	}
	n := full(lostArgument(t)).wants(osSpec{Image: newImage})
	expectOutcome(t, n.RedoOSUpdate(t.Context(), redoRequest(agent.Redo{})), agent.Refused, "/boot has")
	result := n.startRedo(t.Context(), agent.Redo{NextImage: fingerprints(oldImage)[0]})
	n.readAsDaemon()
	expectOutcome(t, <-result, agent.Done, "")
}

func TestAPendingDeploymentIsNotTakenForTheBootedOne(t *testing.T) {
	g, n := NewWithT(t), lostArgument(t)
	n.stage("keep=1 key=" + secret)
	result := n.startRedo(t.Context(), agent.Redo{})
	g.Expect(n.readAsDaemon().Spec.Arguments).To(Equal([]string{"keep=1"}))
	expectOutcome(t, <-result, agent.Done, "kernel arguments")
}

func TestARedoRefusesWithWhatItSaw(t *testing.T) {
	const stamp = "/boot/ostree/finalize-failure.stamp"
	for want, spoil := range map[string]func(*node){
		"transaction is in progress": func(n *node) { n.write("/os/transaction", "upgrade", 0o644) },
		"image mode":                 func(n *node) { n.write(daemonDir+"/currentimage", "registry.example/built", 0o644) },
		"SELinux policy":             func(n *node) { n.write(stamp, "Finalizing SELinux policy failed", 0o644) },
		"no image":                   func(n *node) { n.write("/os/booted", `{"booted":true}`, 0o644) },
		"no booted deployment":       func(n *node) { n.write("/os/booted", `{}`, 0o644) },
		"status --json failed":       func(n *node) { n.must(os.Remove(n.path("/usr/bin/rpm-ostree"))) },
		"may be pinned":              func(n *node) { n.stage(""); n.write("/os/pinned", "", 0o644) },
		"an older entry":             func(n *node) { n.write("/os/pending", `{"booted":false,"staged":false},`, 0o644) },
		"boot menu":                  func(n *node) { n.write("/os/arguments", "keep=1 key="+secret, 0o644) },
		"keeping a copy":             func(n *node) { n.write(backups, "", 0o644) },
	} {
		t.Run(want, func(t *testing.T) {
			n := lostArgument(t)
			spoil(n)
			before := n.tree(daemonDir)
			expectOutcome(t, n.RedoOSUpdate(t.Context(), redoRequest(agent.Redo{})), agent.Refused, want)
			n.expectTree(daemonDir, before)
		})
	}

	n := lostArgument(t)
	request := redoRequest(agent.Redo{})
	request.Config = "rendered-2"
	expectOutcome(t, n.RedoOSUpdate(t.Context(), request), agent.WrongConfig, "rendered-1")
	request.BootID = "boot-0"
	expectOutcome(t, n.RedoOSUpdate(t.Context(), request), agent.WrongBoot, "boot-0")

	n.write(stamp, "Finalizing SELinux policy failed", 0o644)
	result := n.startRedo(t.Context(), agent.Redo{Mended: true})
	n.readAsDaemon()
	expectOutcome(t, <-result, agent.Done, "")
}
