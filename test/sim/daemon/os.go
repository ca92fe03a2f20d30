package daemon

import "fmt"

const rebaseTries = 5

// updateOS stages the new image. Kernels, their arguments and extensions leave no trace on a simulated host.
func (d *Daemon) updateOS(c *change) error {
	stage := d.stage
	if d.release.Legacy() {
		stage = d.stageLegacy
	}
	err := stage(c)
	if err == nil && (c.changesExtensions() || c.changesImage()) {
		err = d.rules.CheckExtensions(c.to.Spec.Extensions)
	}
	if err != nil {
		d.dropStaged()
	}
	return err
}

func (d *Daemon) dropStaged() {
	d.run("rpm-ostree cleanup -p")
	d.host.StagedImage = ""
}

// stage compares with the booted image, so a force mends a host that has booted the wrong one.
func (d *Daemon) stage(c *change) error {
	if c.forced || c.changesOS() || kernelType(c.to) != defaultKernel {
		d.dropStaged()
	}
	image := c.to.Spec.OSImageURL
	if !c.forced && !c.changesImage() || image == d.host.Image {
		return nil
	}
	for range rebaseTries {
		d.run("rpm-ostree rebase --experimental ostree-unverified-registry:" + image)
		if d.pull(image) {
			return nil
		}
	}
	return fmt.Errorf("Failed to update OS to %s after retries: timed out waiting for the condition", image)
}

// stageLegacy compares only the two configs, forced or not.
func (d *Daemon) stageLegacy(c *change) error {
	if image := c.to.Spec.OSImageURL; c.changesImage() && !d.pull(image) {
		return fmt.Errorf("failed to update OS to %s : manifest unknown", image)
	}
	return nil
}

func (d *Daemon) pull(image string) bool {
	if image == d.host.UnpullableImage {
		return false
	}
	d.host.StagedImage = image
	return true
}
