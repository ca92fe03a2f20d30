package host

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"

	"golang.org/x/sys/unix"
)

const (
	privateDirMode  fs.FileMode = 0o700
	privateFileMode fs.FileMode = 0o600
	// These two are the daemon's defaults.
	defaultDirMode  fs.FileMode = 0o755
	defaultFileMode fs.FileMode = 0o644
)

// tempName is where the next version of name is prepared. It is hidden and has
// no extension, so systemd, the kubelet and other watchers of the directory
// pass it over. It is always the same, so the next run clears what a killed one left.
func tempName(name string) string {
	sum := sha256.Sum256([]byte(path.Base(name)))
	return path.Join(path.Dir(name), fmt.Sprintf(".mcremediation-%x", sum[:8]))
}

// create writes a new file that only root can read, lets finish change its
// attributes, and flushes it to the disk.
func (h *Host) create(name string, fill func(io.Writer) error, finish func(*os.File) error) error {
	file, err := h.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, privateFileMode)
	if err != nil {
		return err
	}
	err = fill(file)
	if err == nil && finish != nil {
		err = finish(file)
	}
	if err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// writePrivate atomically and durably replaces name with a file that only root can read.
func (h *Host) writePrivate(name string, data []byte) error {
	temp := tempName(name)
	if err := h.removeAll(temp); err != nil {
		return err
	}
	if err := h.create(temp, plainContents(data).writeTo, nil); err != nil {
		return errors.Join(err, h.removeAll(temp))
	}
	if err := h.root.Rename(temp, name); err != nil {
		return errors.Join(err, h.removeAll(temp))
	}
	return h.syncDir(path.Dir(name))
}

func (h *Host) writeJSON(name string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return h.writePrivate(name, append(data, '\n'))
}

// makeDirs durably creates a directory and its missing parents, whatever the umask.
func (h *Host) makeDirs(name string, mode fs.FileMode) error {
	if info, err := h.lstat(name); info != nil || err != nil {
		return err
	}
	if err := h.makeDirs(path.Dir(name), mode); err != nil {
		return err
	}
	if err := h.root.Mkdir(name, mode); err != nil {
		return err
	}
	if err := h.root.Chmod(name, mode); err != nil {
		return err
	}
	return h.syncDir(path.Dir(name))
}

// makeStateDir creates a directory under stateDir, and returns its name under the root.
func (h *Host) makeStateDir(hostPath string) (string, error) {
	parent, err := h.follow(path.Dir(stateDir))
	if err != nil {
		return "", err
	}
	if err := h.makeDirs(parent, defaultDirMode); err != nil {
		return "", err
	}
	name, err := h.follow(hostPath)
	if err != nil {
		return "", err
	}
	if err := h.makeDirs(name, privateDirMode); err != nil {
		return "", err
	}
	return name, h.root.Chmod(name, privateDirMode)
}

func (h *Host) syncDir(name string) error {
	dir, err := h.root.Open(name)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// renameWith renames within one directory, with the flags of renameat2(2).
func (h *Host) renameWith(from, to string, flags uint) error {
	dir, err := h.root.Open(path.Dir(from))
	if err != nil {
		return err
	}
	defer dir.Close()
	fd := int(dir.Fd())
	if err := unix.Renameat2(fd, path.Base(from), fd, path.Base(to), flags); err != nil {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
	}
	return nil
}
