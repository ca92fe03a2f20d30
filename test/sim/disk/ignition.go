package disk

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"

	"github.com/coreos/ignition/v2/config/v3_5/types"
	"github.com/vincent-petithory/dataurl"
	"k8s.io/utils/ptr"
)

func unitPath(name string) string { return unitDir + "/" + name }

func dropinPath(unit types.Unit, dropin types.Dropin) string {
	return unitPath(unit.Name) + ".d/" + dropin.Name
}

// ManagedPaths returns the paths of a config's files, units and drop-ins.
func ManagedPaths(config types.Config) []string {
	paths := append(filePaths(config), dropinPaths(config)...)
	for _, unit := range config.Systemd.Units {
		paths = append(paths, unitPath(unit.Name))
	}
	return paths
}

func filePaths(config types.Config) (paths []string) {
	for _, file := range config.Storage.Files {
		paths = append(paths, file.Path)
	}
	return paths
}

func dropinPaths(config types.Config) (paths []string) {
	for _, unit := range config.Systemd.Units {
		for _, dropin := range unit.Dropins {
			paths = append(paths, dropinPath(unit, dropin))
		}
	}
	return paths
}

func modeOf(file types.File) fs.FileMode {
	return fs.FileMode(ptr.Deref(file.Mode, int(defaultMode)))
}

func decode(contents types.Resource) ([]byte, error) {
	if ptr.Deref(contents.Source, "") == "" {
		return nil, nil
	}
	url, err := dataurl.DecodeString(*contents.Source)
	if err != nil {
		return nil, fmt.Errorf("could not decode file content string: %w", err)
	}
	if ptr.Deref(contents.Compression, "") == "" {
		return url.Data, nil
	}
	reader, err := gzip.NewReader(bytes.NewReader(url.Data))
	if err != nil {
		return nil, fmt.Errorf("could not create gzip reader: %w", err)
	}
	return io.ReadAll(reader)
}
