package upgrade_test

import (
	"os/exec"
	"path"
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/internal/agent"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
	"mcremediation.io/operator/test/sim/disk"
	"mcremediation.io/operator/test/sim/release"
	"mcremediation.io/operator/test/testenv"
)

// host is a scratch directory with the files that the released agent left, unchanged, in the boot that it ran in.
type host struct {
	*WithT
	*disk.Disk
	capture

	t      *testing.T
	stepID string
}

func releasedHost(t *testing.T, name string) *host {
	h := &host{WithT: NewWithT(t), capture: readCapture(t, name), t: t}
	h.stepID = releasedStepPrefix(h.Repairs[0].UID) + "1"
	var err error
	h.Disk, err = disk.Create(t.TempDir(), release.V420)
	h.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { h.Expect(h.Close()).To(Succeed()) })
	h.Expect(h.Boot(h.Simulated.BootID, false, nil)).To(Succeed())
	h.Expect(h.StoreCurrentConfig(sim.File(h.Simulated.CurrentConfig, h.Pool, sim.Chrony, sim.ChronyContents))).To(Succeed())
	h.Expect(h.Write(sim.Chrony, []byte(sim.ChronyContents))).To(Succeed())
	for name, contents := range h.Files {
		h.Expect(h.Write(name, []byte(contents))).To(Succeed())
	}
	return h
}

// repeat runs the present agent for the step that the released one took.
func (h *host) repeat(task agent.Task) agent.Result {
	binary, err := testenv.Binary("node-agent")
	h.Expect(err).NotTo(HaveOccurred())
	cmd := exec.CommandContext(h.t.Context(), binary, string(task), "--root="+h.Dir(), "--timeout=30s",
		"--boot-id="+h.Simulated.BootID, "--step-id="+h.stepID, "--config="+h.Simulated.CurrentConfig)
	cmd.Env = []string{}
	output, exit := cmd.Output()
	result, err := agent.ParseResult(string(output))
	h.Expect(err).NotTo(HaveOccurred(), "the agent ended with: %v", exit)
	return result
}

func TestAgentReadsItsBackupAndKeepsIt(t *testing.T) {
	h := releasedHost(t, "restored")
	backup := path.Join("/var/lib/mcremediation/backups", h.stepID)
	h.Expect(h.repeat(agent.RestoreFiles)).To(And(
		HaveField("Outcome", agent.Done), HaveField("Repeated", true), HaveField("BackupDir", backup),
		HaveField("Paths", ConsistOf(sim.Chrony, "/etc/systemd/system/kubelet.service"))))

	h.Expect(h.Write(sim.Chrony, []byte("edited again"))).To(Succeed())
	h.Expect(h.repeat(agent.RestoreFiles)).To(And(HaveField("Outcome", agent.Done), HaveField("BackupDir", Not(Equal(backup)))))
	for name, contents := range h.Files {
		h.Expect(h.Read(name)).To(BeEquivalentTo(contents))
	}
}

func TestMarkedStepDoesNotForceAgain(t *testing.T) {
	for _, c := range []struct {
		name, capture string
		since         func(*host) error
		want          agent.Outcome
	}{
		{"taken", "forced", nil, agent.Done},
		{"withdrawn", "rejected-running", nil, agent.Interrupted},
		{"taken unseen", "running-forcefile", func(h *host) error { return h.Remove(rig.ForceFile) }, agent.Done},
		{"rebooted unseen", "running-forcefile", func(h *host) error { return h.Boot("another-boot", false, nil) }, agent.WrongBoot},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := releasedHost(t, c.capture)
			if c.since != nil {
				h.Expect(c.since(h)).To(Succeed())
			}
			h.Expect(h.repeat(agent.ForceReapply)).To(And(HaveField("Outcome", c.want), HaveField("Repeated", true)))
			h.Expect(h.Exists(rig.ForceFile)).To(BeFalse())
		})
	}
}
