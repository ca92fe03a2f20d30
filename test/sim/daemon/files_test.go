package daemon_test

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/test/sim/daemon"
	"mcremediation.io/operator/test/sim/disk"
)

// installDisk lays out the recorded files, and what they imply but the recordings do not list.
func (n *node) installDisk() {
	d, err := disk.Create(n.t.TempDir(), n.rec.Release)
	n.must(err)
	n.root, err = os.OpenRoot(d.Dir())
	n.must(err)
	n.t.Cleanup(func() { n.must(errors.Join(d.Close(), n.root.Close())) })
	n.host.Disk = d

	config := n.pool.renders[n.annotations()[daemon.CurrentConfig]]
	ignition, err := n.pool.rules.Parse(config)
	n.must(err)
	n.setFiles(n.rec.Host.Files.recorded())
	n.addToImage(disk.ManagedPaths(ignition))
	n.must(errors.Join(d.StoreCurrentConfig(config), n.host.InstallOS(config, "")))
	n.Expect(n.host.OS.Booted().KernelArguments).To(HaveExactElements(n.rec.Host.KernelArguments))
	// An old daemon asks for an uncordon only after an update, in which it has saved its originals.
	if n.rec.Release.Legacy() && n.annotations()[daemon.DesiredDrain] != "" {
		n.must(d.Update(ignition, ignition, false))
	}
	n.installed = n.files()
}

// addToImage gives the OS image the files under /etc that no config has written, and presets for its enabled units.
func (n *node) addToImage(managed []string) {
	for name, f := range n.rec.Host.Files.recorded() {
		switch unit := path.Base(name); {
		case strings.HasPrefix(f.Link, "/lib/"):
			n.must(n.host.Disk.Write(disk.ImagePresetDir+"/50-"+unit+".preset", []byte("enable "+unit+"\n")))
		case f.Link == "" && strings.HasPrefix(name, "/etc/") && !slices.Contains(managed, name):
			n.setFiles(files{disk.ImagePath(name): f})
		}
	}
}

func (n *node) setFiles(wanted files) {
	for name, f := range wanted {
		n.must(n.host.Disk.Remove(name))
		switch {
		case f.Link != "":
			n.must(errors.Join(n.root.MkdirAll(path.Dir(name[1:]), 0o755), n.root.Symlink(f.Link, name[1:])))
		case f != file{}:
			n.must(errors.Join(n.host.Disk.Write(name, []byte(f.Contents)), n.root.Chmod(name[1:], fs.FileMode(f.Mode))))
		}
	}
}

// files returns all files and links, under the names that configs use for them.
func (n *node) files() files {
	all, usualNames := files{}, strings.NewReplacer("/var/home/", "/home/", "/var/usrlocal/", "/usr/local/")
	n.must(fs.WalkDir(n.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all[usualNames.Replace("/"+name)], err = n.file(name)
		}
		return err
	}))
	return all.recorded()
}

func (n *node) file(name string) (file, error) {
	if target, err := n.root.Readlink(name); err == nil {
		return file{Link: target}, nil
	}
	info, err := n.root.Stat(name)
	if err != nil {
		return file{}, err
	}
	contents, err := n.root.ReadFile(name)
	return file{Mode: mode(info.Mode()), Contents: string(contents)}, err
}

func (n *node) changedFiles() files {
	changed := n.files()
	for name, before := range n.installed {
		if now := changed[name]; now == before {
			delete(changed, name)
		} else {
			changed[name] = now
		}
	}
	return changed
}

func (f files) recorded() files {
	kept := maps.Clone(f)
	maps.DeleteFunc(kept, func(name string, _ file) bool { return startsWithAny(name, unrecorded) })
	return kept
}
