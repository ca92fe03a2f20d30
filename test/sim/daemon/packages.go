package daemon

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcremediation.io/operator/test/sim/release"
)

var extensionPackages = map[string][]string{
	"ipsec":                {"NetworkManager-libreswan", "libreswan"},
	"kerberos":             {"krb5-workstation", "libkadm5"},
	"kernel-devel":         {"kernel-devel", "kernel-headers"},
	"sandboxed-containers": {"kata-containers"},
	"sysstat":              {"sysstat"},
	"two-node-ha":          {"pacemaker", "pcs", "fence-agents-all"},
	"usbguard":             {"usbguard"},
	"wasm":                 {"crun-wasm"},
}

// PackagesOf returns the packages that make up some extensions.
func PackagesOf(extensions []string) (packages []string) {
	for _, extension := range extensions {
		packages = append(packages, without(extensionPackages[extension], packages)...)
	}
	return packages
}

func kernelPackages(r release.Release, kind string) []string {
	switch {
	case kind == "realtime":
		return []string{"kernel-rt-core", "kernel-rt-modules", "kernel-rt-modules-extra", "kernel-rt-kvm"}
	case kind == "64k-pages":
		return []string{"kernel-64k-core", "kernel-64k-modules", "kernel-64k-modules-core", "kernel-64k-modules-extra"}
	case r.Legacy():
		return []string{"kernel", "kernel-core", "kernel-modules", "kernel-modules-extra"}
	}
	return []string{"kernel", "kernel-core", "kernel-modules", "kernel-modules-core", "kernel-modules-extra"}
}

func eachAfter(option string, packages []string) (args []string) {
	for _, name := range packages {
		args = append(args, option, name)
	}
	return args
}

// resetKernel goes by the booted deployment, whatever the old config says.
func (d *Daemon) resetKernel() error {
	if booted := d.host.OS.Booted().KernelType(); booted != defaultKernel {
		return d.overrideKernel("reset", "--uninstall", booted)
	}
	return nil
}

// swapKernel fails on 64k pages, since a simulated host is no ARM machine.
func (d *Daemon) swapKernel(kind string) error {
	switch kind {
	case defaultKernel:
		return nil
	case "64k-pages":
		return fmt.Errorf("%s is only supported for aarch64 architecture", kind)
	}
	return d.overrideKernel("remove", "--install", kind)
}

func (d *Daemon) swapKernelLegacy(c *change) error {
	switch from, to := kernelType(c.from), kernelType(c.to); {
	case from == defaultKernel:
		return d.swapKernel(to)
	case to == defaultKernel:
		return d.overrideKernel("reset", "--uninstall", from)
	case c.changesImage():
		return d.rpmOstree("update")
	}
	return nil
}

func (d *Daemon) overrideKernel(verb, option, kind string) error {
	return d.rpmOstree(slices.Concat([]string{"override", verb}, kernelPackages(d.release, defaultKernel), eachAfter(option, kernelPackages(d.release, kind)))...)
}

// stageExtensions starts from the old config's packages. Only 4.20 asks which ones the host has.
func (d *Daemon) stageExtensions(c *change) error {
	from, to := c.from.Spec.Extensions, c.to.Spec.Extensions
	if !c.changesExtensions() && (len(to) == 0 || !c.changesImage()) {
		return nil
	}
	if err := d.rules.CheckExtensions(to); err != nil {
		return err
	}
	had, wanted := PackagesOf(from), PackagesOf(to)
	if d.release == release.V420 {
		booted := d.host.OS.Booted().Packages
		had = without(booted, without(booted, PackagesOf(slices.Collect(maps.Keys(extensionPackages)))))
		slices.Sort(had)
		slices.Sort(wanted)
	}
	args := slices.Concat(eachAfter("--install", without(wanted, had)), eachAfter("--uninstall", without(had, wanted)))
	if len(args) == 0 && d.release == release.V420 {
		return nil
	}
	if err := d.rpmOstree(append([]string{"update"}, args...)...); err != nil || d.release.Legacy() {
		return err
	}
	staged, _ := d.host.OS.Staged()
	return checkPackages(to, staged.Packages, "staged deployment")
}

// verifyExtensions is a newer daemon's last check before it is Done.
func (d *Daemon) verifyExtensions(s setup) error {
	booted := d.host.OS.Booted()
	if err := checkPackages(s.Spec.Extensions, slices.Concat(booted.Packages, d.cluster.PackagesIn(booted.Image)), "RPM database"); err != nil {
		return fmt.Errorf("extension package verification failed: %w", err)
	}
	return nil
}

func checkPackages(extensions, present []string, where string) error {
	if missing := without(PackagesOf(extensions), present); len(missing) > 0 {
		return fmt.Errorf("the following extension packages are missing from the %s: [%s]", where, strings.Join(missing, " "))
	}
	return nil
}
