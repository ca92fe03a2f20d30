package sim

import (
	"errors"

	"mcremediation.io/operator/test/sim/ostree"
)

// Loss says which of a host's staged deployments are not finalized, so that it boots the old one again.
type Loss int

// The losses. LoseNext turns into LoseNone when it has struck.
const (
	LoseNone Loss = iota
	LoseNext
	LoseEvery
)

// FullBoot is a cause of a loss, in ostree's words.
const FullBoot = "error: Installing kernel: regfile copy: No space left on device"

// shutDown finalizes or loses the staged deployment.
func (m *machine) shutDown() error {
	if _, staged := m.host.OS.Staged(); !staged || m.LosesStaged == LoseNone {
		return m.host.OS.Finalize()
	}
	if m.LosesStaged == LoseNext {
		m.LosesStaged = LoseNone
	}
	return m.host.OS.Lose(m.LossCause)
}

// Booted returns the deployment that a node is running.
func (c *Cluster) Booted(node string) (deployment ostree.Deployment) {
	c.with(node, func(m *machine) { deployment = m.host.OS.Booted() })
	return deployment
}

// Staged returns the deployment that a node would boot next, or nil if it has only the booted one.
func (c *Cluster) Staged(node string) (deployment *ostree.Deployment) {
	c.with(node, func(m *machine) {
		if staged, exists := m.host.OS.Staged(); exists {
			deployment = &staged
		}
	})
	return deployment
}

// RPMOSTree runs rpm-ostree on a node, as an administrator would: "cancel", "cleanup", "kargs", "override", "rebase" or "update".
func (c *Cluster) RPMOSTree(node string, args ...string) (err error) {
	c.with(node, func(m *machine) { err = m.host.OS.Run(args...) })
	return err
}

// StageWithout stages a deployment that lacks a kernel argument. The daemon notices when it next validates, as after RestartDaemon.
func (c *Cluster) StageWithout(node, argument string) error {
	return c.RPMOSTree(node, "kargs", "--delete="+argument)
}

// BootWithout restarts a node's daemon on a deployment that lacks a kernel argument. That is not counted as a reboot.
func (c *Cluster) BootWithout(node, argument string) (err error) {
	c.with(node, func(m *machine) {
		err = errors.Join(m.host.OS.Run("kargs", "--delete="+argument), m.host.OS.Finalize(), m.boot())
	})
	return err
}

// BootImage restarts a node's daemon on another OS image, as after an update that was not finalized.
func (c *Cluster) BootImage(node, image string) (err error) {
	c.with(node, func(m *machine) {
		deployment := m.host.OS.Booted()
		deployment.Image = image
		err = errors.Join(m.host.OS.Stage(deployment), m.host.OS.Finalize(), m.boot())
	})
	return err
}

// StartTransaction keeps a node's rpm-ostree busy until that is cancelled, or the node reboots.
func (c *Cluster) StartTransaction(node string) error { return c.startTransaction(node, false) }

// HangTransaction is StartTransaction, but `rpm-ostree cancel` does not end it.
func (c *Cluster) HangTransaction(node string) error { return c.startTransaction(node, true) }

func (c *Cluster) startTransaction(node string, hung bool) (err error) {
	c.with(node, func(m *machine) { err = m.host.OS.StartTransaction("upgrade", hung) })
	return err
}

// InTransaction reports whether a node's rpm-ostree is busy.
func (c *Cluster) InTransaction(node string) (busy bool) {
	c.with(node, func(m *machine) { busy = m.host.OS.Transaction() != "" })
	return busy
}

// OSChanges returns the commands by which agents have tried to change a node's OS, such as "rpm-ostree cancel".
func (c *Cluster) OSChanges(node string) (commands []string) {
	c.with(node, func(m *machine) { commands = m.host.OS.Changes() })
	return commands
}

// DaemonLog returns the last of what a node's daemons have logged about failures. Only there is the cause of a failed rebase.
func (c *Cluster) DaemonLog(node string) (entries []string) {
	c.with(node, func(m *machine) { entries = m.host.Log() })
	return entries
}
