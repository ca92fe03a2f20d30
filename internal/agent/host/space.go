package host

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// freeSpace returns the bytes of the file system that holds a directory. What is reserved for root does not count as available.
func (h *Host) freeSpace(hostPath string) (available, total uint64, err error) {
	stat, err := h.statfs(hostPath)
	if err != nil {
		return 0, 0, fmt.Errorf("reading the free space in %s: %w", hostPath, err)
	}
	block := uint64(stat.Frsize)
	return stat.Bavail * block, stat.Blocks * block, nil
}

func (h *Host) statfs(hostPath string) (stat unix.Statfs_t, err error) {
	name, err := h.follow(hostPath)
	if err != nil {
		return stat, err
	}
	dir, err := h.root.OpenFile(name, unix.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return stat, err
	}
	defer dir.Close()
	err = unix.Fstatfs(int(dir.Fd()), &stat)
	return stat, err
}
