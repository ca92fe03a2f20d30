package host

import (
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"
)

// checkNotMounted refuses a mount point. A device number would not show a bind mount from the same file system.
func (h *Host) checkNotMounted(name string, found fs.FileInfo) error {
	if found.Mode().Type() == fs.ModeSymlink {
		return nil
	}
	mounted, err := mountinfo.Mounted(path.Join(h.root.Name(), name))
	if mounted {
		return fmt.Errorf("/%s is a mount point", name)
	}
	return err
}

// removeAll removes name and what is under it, and stops at a mount, which os.RemoveAll would empty.
// It enters a directory only once the kernel has called it not empty. Of a mount point it says busy instead.
func (h *Host) removeAll(name string) error {
	err := h.root.Remove(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if !errors.Is(err, unix.ENOTEMPTY) {
		return err
	}
	children, err := fs.ReadDir(h.root.FS(), name)
	if err != nil {
		return err
	}
	for _, child := range children {
		if err := h.removeAll(path.Join(name, child.Name())); err != nil {
			return err
		}
	}
	return h.root.Remove(name)
}
