// Package host does the node agent's work on a Linux host. It sees the host as one
// directory, reads and writes nothing outside it, and runs a few of its programs inside it.
//
// No error or result of this package quotes a file's contents.
package host

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	bootIDPath = "/proc/sys/kernel/random/boot_id"
	stateDir   = "/var/lib/mcremediation"

	pollInterval = 5 * time.Millisecond
	// maxLinks is the kernel's limit on the links in one path.
	maxLinks = 40
)

// Host is a node's file system.
type Host struct {
	root *os.Root
	now  func() time.Time
	// noChroot is set by WithoutChroot.
	noChroot bool
}

// Open returns the host whose root directory is dir. The clock dates backups and marks.
func Open(dir string, now func() time.Time) (*Host, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("opening the host's root: %w", err)
	}
	return &Host{root: root, now: now}, nil
}

// Close releases the root directory.
func (h *Host) Close() error {
	return h.root.Close()
}

var errDanglingLink = fmt.Errorf("it is behind a broken symbolic link: %w", fs.ErrNotExist)

// follow turns a path on the host into a name under the root that has no links
// in it. It reads links as the host would, where an absolute target starts at
// the root and ".." stops there; os.Root alone refuses both. The name need not
// exist, and is returned along with errDanglingLink too.
func (h *Host) follow(hostPath string) (string, error) {
	name, rest := ".", strings.Split(hostPath, "/")
	fromLinks := 0 // how many of the leading parts of rest come from link targets
	for links := 0; len(rest) > 0; {
		next := relative(path.Join("/", name, rest[0]))
		rest = rest[1:]
		info, err := h.root.Lstat(next)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			name = relative(path.Join("/", next, path.Join(rest...)))
			if fromLinks > 0 {
				return name, errDanglingLink
			}
			return name, nil
		case err != nil:
			return "", err
		}
		fromLinks = max(fromLinks-1, 0)
		if info.Mode().Type() != fs.ModeSymlink {
			name = next
			continue
		}
		if links++; links > maxLinks {
			return "", unix.ELOOP
		}
		target, err := h.root.Readlink(next)
		if err != nil {
			return "", err
		}
		if path.IsAbs(target) {
			name = "."
		}
		parts := strings.Split(target, "/")
		rest, fromLinks = append(parts, rest...), fromLinks+len(parts)
	}
	return name, nil
}

// locate is follow for the entry at hostPath itself, even when that is a link.
func (h *Host) locate(hostPath string) (string, error) {
	dir, err := h.follow(path.Dir(hostPath))
	return path.Join(dir, path.Base(hostPath)), err
}

// relative turns a clean absolute path into a name for os.Root.
func relative(absolute string) string {
	return path.Join(".", absolute)
}

func (h *Host) readFile(hostPath string) ([]byte, error) {
	name, err := h.follow(hostPath)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", hostPath, err)
	}
	return h.root.ReadFile(name)
}

// readDir lists a directory. One that does not exist is empty.
func (h *Host) readDir(hostPath string) ([]fs.DirEntry, error) {
	name, err := h.follow(hostPath)
	var entries []fs.DirEntry
	if err == nil {
		entries, err = fs.ReadDir(h.root.FS(), name)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, err
}

// lstat returns nil, and no error, for a name that does not exist.
func (h *Host) lstat(name string) (fs.FileInfo, error) {
	info, err := h.root.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return info, err
}

// checkBoot refuses any boot but the one that the step was planned for.
func (h *Host) checkBoot(want string) error {
	data, err := h.readFile(bootIDPath)
	if err != nil {
		return fmt.Errorf("reading the boot ID: %w", err)
	}
	if got := strings.TrimSpace(string(data)); got != want {
		return wrongBootError{got: got, want: want}
	}
	return nil
}

// lock waits until no other agent is at work on the host. It locks the root
// directory, so there is no file to leave behind, and a killed agent holds nothing.
func (h *Host) lock(ctx context.Context) (unlock func(), err error) {
	dir, err := h.root.Open(".")
	if err != nil {
		return nil, err
	}
	for {
		err = unix.Flock(int(dir.Fd()), unix.LOCK_EX|unix.LOCK_NB)
		if err == nil {
			return func() { _ = dir.Close() }, nil
		}
		if errors.Is(err, unix.EWOULDBLOCK) {
			err = pause(ctx)
		}
		if err != nil {
			_ = dir.Close()
			return nil, fmt.Errorf("waiting for another agent on this host: %w", err)
		}
	}
}

// pause waits for the next poll.
func pause(ctx context.Context) error { return wait(ctx, pollInterval) }

func wait(ctx context.Context, period time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(period):
		return nil
	}
}
