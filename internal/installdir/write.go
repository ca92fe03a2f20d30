package installdir

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// write prepares every file before it replaces any, so that a full disk leaves the manifests as they were.
func (d *Directory) write(changes map[string][]byte) error {
	staged := map[string]string{}
	defer func() {
		for _, temporary := range staged {
			_ = os.Remove(temporary) // it is gone if it was renamed
		}
	}()
	for _, name := range sortedKeys(changes) {
		path, mode, err := d.backUp(name)
		if err != nil {
			return err
		}
		staged[path] = filepath.Join(filepath.Dir(path), fmt.Sprintf(".%s.%d.new", filepath.Base(path), os.Getpid()))
		if err := create(staged[path], changes[name], mode); err != nil {
			return err
		}
	}
	for path, temporary := range staged {
		if err := os.Rename(temporary, path); err != nil {
			return err
		}
	}
	return nil
}

// backUp copies a file to a name that the installer does not load, and never over an earlier backup.
// It returns where the file really is.
func (d *Directory) backUp(name string) (path string, mode fs.FileMode, err error) {
	path = filepath.Join(d.root, name)
	original, exists := d.files[name]
	if !exists {
		return path, 0o640, os.MkdirAll(filepath.Dir(path), 0o750)
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", 0, err
	}
	if present, err := os.ReadFile(path); err != nil || !bytes.Equal(present, original) {
		return "", 0, errors.Join(fmt.Errorf("%s has changed since it was read", path), err)
	}
	err = create(path+".bak", original, info.Mode().Perm())
	for n := 2; errors.Is(err, fs.ErrExist); n++ {
		err = create(fmt.Sprintf("%s.%d.bak", path, n), original, info.Mode().Perm())
	}
	if err != nil {
		return "", 0, err
	}
	path, err = filepath.EvalSymlinks(path)
	return path, info.Mode().Perm(), err
}

func create(path string, data []byte, mode fs.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Chmod(mode), file.Sync(), file.Close())
}
