package daemon

import (
	"fmt"
	"slices"
	"strings"
)

const rebaseTries = 5

// updateOS stages the new image, kernel arguments, kernel and extensions.
func (d *Daemon) updateOS(c *change) error {
	if d.release.Legacy() {
		return d.stageLegacy(c)
	}
	if !c.forced && !c.changesOS() && !c.layered() && kernelType(c.to) == defaultKernel {
		return nil
	}
	if err := d.rpmOstree("cleanup", "-p"); err != nil {
		return fmt.Errorf("failed to remove pending deployment: %w", err)
	}
	return d.dropStagedAfter(d.stage(c))
}

// stage compares the image with the booted one, and all else with the old config. So a force brings back only the image.
func (d *Daemon) stage(c *change) error {
	rebases := (c.forced || c.changesImage()) && c.to.osImage() != d.host.OS.Booted().Image
	swapsKernel := !c.layered() && (rebases || c.changesKernel())
	if swapsKernel {
		if err := d.resetKernel(); err != nil {
			return err
		}
	}
	if rebases {
		if err := d.rebase(c.to.osImage()); err != nil {
			return err
		}
	}
	if err := d.stageArguments(c, "--delete-if-present="); err != nil || c.layered() {
		return err
	}
	if swapsKernel {
		if err := d.swapKernel(kernelType(c.to)); err != nil {
			return err
		}
	}
	return d.stageExtensions(c)
}

func (d *Daemon) rebase(image string) error {
	for range rebaseTries {
		err := d.rpmOstree("rebase", "--experimental", "ostree-unverified-registry:"+image)
		if err == nil {
			return nil
		}
		d.host.log("W", "Failed to update OS to %s (will retry): %v", image, err)
	}
	return fmt.Errorf("Failed to update OS to %s after retries: timed out waiting for the condition", image)
}

// stageLegacy compares only the two configs, forced or not, and builds on any deployment that is staged.
func (d *Daemon) stageLegacy(c *change) error {
	if image := c.to.osImage(); c.changesImage() {
		err := d.rpmOstree("rebase", "--experimental", "/run/mco-machine-os-content/os-content-1/srv/repo:0",
			"--custom-origin-url", "pivot://"+image, "--custom-origin-description", "Managed by machine-config-operator")
		if err != nil {
			return fmt.Errorf("failed to update OS to %s : %w", image, err)
		}
	}
	err := d.stageArguments(c, "--delete=")
	if err == nil {
		err = d.swapKernelLegacy(c)
	}
	if err == nil {
		err = d.stageExtensions(c)
	}
	return d.dropStagedAfter(err)
}

func (d *Daemon) dropStagedAfter(cause error) error {
	if cause == nil {
		return nil
	}
	d.host.log("I", "Rolling back applied changes to OS due to error: %v", cause)
	if err := d.rpmOstree("cleanup", "-p"); err != nil {
		return fmt.Errorf("error removing staged deployment: [%w, %w]", err, cause)
	}
	return cause
}

// stageArguments deletes all of the old config's arguments, and appends all of the new one's.
func (d *Daemon) stageArguments(c *change, deleteOption string) error {
	if !c.changesArguments() {
		return nil
	}
	command := []string{"kargs"}
	for _, argument := range splitArguments(c.from.Spec.KernelArguments) {
		command = append(command, deleteOption+argument)
	}
	for _, argument := range splitArguments(c.to.Spec.KernelArguments) {
		command = append(command, "--append="+argument)
	}
	return d.rpmOstree(command...)
}

// splitArguments splits a config's entries at the spaces that are not in double quotes.
func splitArguments(entries []string) (arguments []string) {
	for _, entry := range entries {
		quoted := false
		arguments = append(arguments, strings.FieldsFunc(entry, func(r rune) bool {
			quoted = quoted != (r == '"')
			return !quoted && strings.ContainsRune(" \t\r\n", r)
		})...)
	}
	return arguments
}

// without returns the names that are not among the others.
func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}

func (d *Daemon) rpmOstree(args ...string) error {
	command := "rpm-ostree " + strings.Join(args, " ")
	d.run(command)
	if err := d.host.OS.Run(args...); err != nil {
		return fmt.Errorf("error running %s: %w\n: exit status 1", command, err)
	}
	return nil
}
