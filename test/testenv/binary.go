package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
)

// builds maps a command's name to a memoised func() (string, error).
var builds sync.Map

// Binary returns the path of the program cmd/<name>. It is taken from the directory that
// MCR_BIN_DIR names if that is set, and otherwise built into bin/test, once for each process.
func Binary(name string) (string, error) {
	if dir := os.Getenv("MCR_BIN_DIR"); dir != "" {
		path := filepath.Join(dir, name)
		if _, err := os.Stat(path); err != nil {
			return "", fmt.Errorf("MCR_BIN_DIR does not hold %s: %w", name, err)
		}
		return filepath.Abs(path)
	}
	once, _ := builds.LoadOrStore(name, sync.OnceValues(func() (string, error) { return build(name) }))
	return once.(func() (string, error))()
}

// build writes to a fixed place, so that the go tool skips the link when nothing has changed.
func build(name string) (string, error) {
	root, err := repoDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(root, "bin", "test", name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	// Test packages run as parallel processes. Closing the file releases the lock.
	lock, err := os.Create(path + ".lock")
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", fmt.Errorf("locking %s: %w", lock.Name(), err)
	}
	cmd := exec.Command("go", "build", "-buildvcs=false", "-o", path, "./cmd/"+name)
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building cmd/%s: %w\n%s", name, err, out)
	}
	return path, nil
}
