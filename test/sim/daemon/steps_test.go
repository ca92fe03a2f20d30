package daemon_test

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"mcremediation.io/operator/test/sim/daemon"
	"mcremediation.io/operator/test/sim/render"
)

// perform does what the administrator or the product did.
func (r *replay) perform(s step) {
	if n := r.node(firstNode); !r.pool.perform(s) && !n.performOnDisk(s) && !n.perform(s) {
		r.t.Fatalf("unknown step %q", s.Do)
	}
}

func (p *pool) perform(s step) (known bool) {
	switch s.Do {
	case "createConfig":
		p.sources[s.Name] = s.Spec
	case "createFIPSConfig":
		p.sources[s.Name] = mcfgv1.MachineConfigSpec{FIPS: true}
	case "deleteConfig", "unselectConfig":
		delete(p.sources, s.Name)
		p.deleted[s.Name] = true
	case "restoreRenderedConfig":
		delete(p.deleted, s.Name)
	case "pausePool", "imageBuilt": // which only the node controller heeds
	default:
		return false
	}
	return true
}

func (n *node) performOnDisk(s step) (known bool) {
	switch s.Do {
	case "writeFile":
		n.setFiles(files{s.Path: {Mode: s.Mode, Contents: s.Contents}})
	case "link":
		n.setFiles(files{s.Path: {Link: s.To}})
	case "removeFile":
		n.must(n.root.Remove(s.Path[1:])) // which fails if the real daemon had left a file there, and this one has not
	case "setFiles":
		n.setFiles(s.Files)
	case "chmod":
		n.must(n.root.Chmod(s.Path[1:], fs.FileMode(s.Mode)))
	case "moveFile":
		n.must(n.root.Rename(s.From[1:], s.Path[1:]))
	case "createForcefile":
		n.must(n.host.Disk.Write(render.Forcefile, nil))
	case "writeDiskCopy":
		n.must(n.host.Disk.StoreCurrentConfig(n.diskCopy(s)))
	case "run":
		n.must(n.run(s.Command))
	default:
		return false
	}
	return true
}

// diskCopy returns a render with a step's changes to it.
func (n *node) diskCopy(s step) *mcfgv1.MachineConfig {
	config := n.pool.renders[s.Config].DeepCopy()
	config.Name = cmp.Or(s.Name, config.Name)
	if s.Spec.OSImageURL != "" {
		config.Spec.OSImageURL, config.Spec.KernelArguments, config.Spec.Extensions = s.Spec.OSImageURL, s.Spec.KernelArguments, s.Spec.Extensions
	}
	config.Spec.KernelArguments = slices.DeleteFunc(config.Spec.KernelArguments, func(a string) bool { return slices.Contains(s.WithoutKernelArguments, a) })
	return config
}

func (n *node) run(command string) error {
	switch words := strings.Fields(command); words[0] + " " + words[1] {
	case "rpm-ostree cancel", "rpm-ostree cleanup", "rpm-ostree kargs":
		return n.host.OS.Run(words[1:]...)
	case "systemctl enable":
		return n.host.Disk.Enable(words[2:]...)
	case "systemctl disable":
		return n.host.Disk.Disable(words[2:]...)
	case "systemctl preset":
		return n.host.Disk.Preset(words[2])
	}
	n.t.Fatalf("unknown command %q", command)
	return nil
}

func (n *node) perform(s step) (known bool) {
	switch s.Do {
	case "patchNode":
		n.patch(s.Set)
	case "touchNode", "touchControllerConfig":
		n.touch()
	case "reboot":
		n.daemon.Kill()
		n.next, n.down = nil, true
		if s.BootedImage != "" {
			n.must(n.host.OS.Run("rebase", "ostree-unverified-registry:"+s.BootedImage))
		}
	case "startTransaction":
		n.must(n.host.OS.StartTransaction("upgrade", false))
	case "failRebase":
		n.host.OS.RebaseError = s.Stderr
	case "deleteDaemonPod":
		n.terminated = n.daemon.Terminate()
	case "loseNextStagedDeployment":
		n.losesStaged = true
	case "holdNext":
		n.host.Hold = daemon.UntilReleased
	case "slowNextSync":
		n.host.Hold = daemon.UntilForcefile
	case "release":
		n.host.Hold = daemon.NoHold
	default:
		return false
	}
	return true
}
