// Package disk is a simulated node's root file system: a real directory, which it writes and
// validates as the machine-config daemon does, with the daemon's messages. Paths are the node's own
// absolute paths, and none can lead out of the directory.
package disk

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/test/sim/release"
)

// CurrentConfigPath is where the daemon keeps its copy of the config that it last wrote.
const CurrentConfigPath = "/etc/machine-config-daemon/currentconfig"

// CurrentImagePath is where a newer daemon names the image that goes with that copy. It is empty outside image mode.
const CurrentImagePath = "/etc/machine-config-daemon/currentimage"

const defaultMode fs.FileMode = 0o644

// Disk is one node's file system.
type Disk struct {
	root     *os.Root
	release  release.Release
	listener func(Action)
}

// Create lays out an empty RHCOS root in dir, for a release's daemon.
func Create(dir string, r release.Release) (*Disk, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	d := &Disk{root: root, release: r}
	const service = "[Service]\nExecStart=/usr/bin/true\n\n[Install]\nWantedBy=multi-user.target\n"
	errs := []error{
		d.Write("/etc/passwd", []byte("root:x:0:0::/root:/bin/bash\ncore:x:1000:1000::/var/home/core:/bin/bash\n")),
		d.Write("/etc/group", []byte("root:x:0:\ncore:x:1000:\n")),
		d.Write(imageUnitDir+"/crio.service", []byte(service)),
		d.Write(imageUnitDir+"/chronyd.service", []byte(service)),
		d.Write(ImagePresetDir+"/99-default-disable.preset", []byte("disable *\n")),
		root.Mkdir("run", 0o755),
	}
	for link, target := range map[string]string{"home": "var/home", "opt": "var/opt", "usr/local": "../var/usrlocal"} {
		errs = append(errs, root.MkdirAll(path.Join(path.Dir(link), target), 0o755), root.Symlink(target, link))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, errors.Join(err, root.Close())
	}
	return d, nil
}

// Dir returns the directory that holds the file system.
func (d *Disk) Dir() string { return d.root.Name() }

// Close releases the directory, and leaves its contents.
func (d *Disk) Close() error { return d.root.Close() }

// Boot empties /run, makes the files that tmpfiles.d asks for there, and publishes what a new kernel shows in /proc.
func (d *Disk) Boot(bootID string, fips bool, kernelArguments []string) error {
	fipsEnabled := "0\n"
	if fips {
		fipsEnabled = "1\n"
	}
	return errors.Join(
		d.root.RemoveAll("run"),
		d.root.Mkdir("run", 0o755),
		d.makeTmpfiles(),
		d.Write("/proc/sys/kernel/random/boot_id", []byte(bootID+"\n")),
		d.Write("/proc/sys/crypto/fips_enabled", []byte(fipsEnabled)),
		d.Write("/proc/cmdline", []byte(strings.Join(kernelArguments, " ")+"\n")),
	)
}

func (d *Disk) makeTmpfiles() error {
	var errs []error
	for _, fields := range d.directives("/etc/tmpfiles.d/*.conf") {
		if fields[0] == "f" && strings.HasPrefix(fields[1], "/run/") {
			errs = append(errs, d.Write(fields[1], nil))
		}
	}
	return errors.Join(errs...)
}

// directives returns the lines with two or more words in the matching files, in the order of the files' names.
func (d *Disk) directives(patterns ...string) (lines [][]string) {
	files := d.glob(patterns...)
	slices.SortStableFunc(files, func(a, b string) int { return strings.Compare(path.Base(a), path.Base(b)) })
	for _, file := range files {
		contents, _ := d.Read(file) // systemd also passes over what it cannot read
		for line := range strings.Lines(string(contents)) {
			if fields := strings.Fields(line); len(fields) > 1 {
				lines = append(lines, fields)
			}
		}
	}
	return lines
}

func (d *Disk) glob(patterns ...string) (names []string) {
	for _, pattern := range patterns {
		matches, _ := fs.Glob(d.root.FS(), relative(pattern)) // only a malformed pattern fails
		for _, match := range matches {
			names = append(names, "/"+match)
		}
	}
	return names
}

// Exists reports whether there is anything at a path.
func (d *Disk) Exists(name string) bool {
	_, err := d.root.Lstat(relative(name))
	return err == nil
}

// Read returns a file's contents.
func (d *Disk) Read(name string) ([]byte, error) {
	return d.root.ReadFile(relative(name))
}

// Write replaces a file atomically, with mode 0644, creating its directories.
func (d *Disk) Write(name string, contents []byte) error {
	return d.write(name, contents, defaultMode)
}

// WriteProgram is Write for a file that can be run.
func (d *Disk) WriteProgram(name string, contents []byte) error {
	// A child that is forked meanwhile would hold the file open for writing, and so keep it from being run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return d.write(name, contents, 0o755)
}

// Remove deletes a file if it exists.
func (d *Disk) Remove(name string) error {
	if d.Exists(name) {
		d.announce(Remove, name)
	}
	if err := d.root.Remove(relative(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Take removes a file if it is there, and returns its contents. It fails if somebody else removes it first.
func (d *Disk) Take(name string) (contents []byte, taken bool, err error) {
	if !d.Exists(name) {
		return nil, false, nil
	}
	d.announce(Remove, name)
	contents, _ = d.Read(name) // what cannot be read can still be removed
	err = d.root.Remove(relative(name))
	return contents, err == nil, err
}

// CurrentConfig returns the daemon's copy of its config. The error is fs.ErrNotExist if it has none.
func (d *Disk) CurrentConfig() (*mcfgv1.MachineConfig, error) {
	data, err := d.Read(CurrentConfigPath)
	if err != nil {
		return nil, asOnNode("open", CurrentConfigPath, err)
	}
	config := &mcfgv1.MachineConfig{}
	return config, json.Unmarshal(data, config)
}

// StoreCurrentConfig saves the whole object as JSON. As in a client's cache, it has no kind.
func (d *Disk) StoreCurrentConfig(config *mcfgv1.MachineConfig) error {
	stored := *config
	stored.TypeMeta = metav1.TypeMeta{}
	data, err := json.Marshal(&stored)
	if err != nil {
		return err
	}
	return d.Write(CurrentConfigPath, data)
}

// CurrentImage returns the image that goes with the daemon's copy, if there is one.
func (d *Disk) CurrentImage() string {
	image, _ := d.Read(CurrentImagePath) // an old daemon has left none
	return strings.TrimSpace(string(image))
}

// StoreCurrentImage saves that image, unannounced.
func (d *Disk) StoreCurrentImage(image string) error {
	return d.quietly().Write(CurrentImagePath, []byte(image))
}

func (d *Disk) write(name string, contents []byte, mode fs.FileMode) error {
	d.announce(Write, name)
	dir, base := path.Split(relative(name))
	if err := d.root.MkdirAll(path.Clean(dir), 0o755); err != nil {
		return fmt.Errorf("failed to create directory %q: %w", path.Dir(name), err)
	}
	temporary := dir + "." + base + ".new"
	if err := d.root.WriteFile(temporary, contents, 0o600); err != nil {
		return err
	}
	if err := d.root.Chmod(temporary, mode.Perm()); err != nil {
		return err
	}
	return d.root.Rename(temporary, dir+base)
}

func (d *Disk) symlink(target, name string) error {
	if err := errors.Join(d.root.MkdirAll(relative(path.Dir(name)), 0o755), d.Remove(name)); err != nil {
		return err
	}
	d.announce(Link, name)
	return d.root.Symlink(target, relative(name))
}

func relative(name string) string {
	return path.Join(".", name)
}

// asOnNode rewords a file error as a process on the node would have got it.
func asOnNode(op, name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: op, Path: name, Err: pathErr.Err}
	}
	return err
}
