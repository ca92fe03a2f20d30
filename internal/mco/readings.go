package mco

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"strings"

	ign3 "github.com/coreos/ignition/v2/config/v3_5/types"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/ignition"
)

// Files on a host that CRI-O loads when it starts.
const (
	RegistriesFile = "/etc/containers/registries.conf"
	PolicyFile     = "/etc/containers/policy.json"
	storageFile    = "/etc/containers/storage.conf"
	crioFile       = "/etc/crio/crio.conf"
	crioDropins    = crioFile + ".d/"
)

// RuntimeRunc is the container runtime that RHEL 10 lacks.
const RuntimeRunc = "runc"

// A file is not read if it is larger than maxReadSize, or expands further than real text does.
const (
	maxReadSize  = 1 << 20
	maxExpansion = 100
)

// readingsOf reads the few files and units of a config whose contents decide what an update does.
func readingsOf(c *cluster.Config, section *ign3.Config) map[cluster.EntryID]cluster.Reading {
	var readings map[cluster.EntryID]cluster.Reading
	keep := func(id cluster.EntryID, reading cluster.Reading) {
		if entry, found := c.Entry(id.Kind, id.Key); found && reading != (cluster.Reading{}) {
			reading.Content = entry.Content
			cluster.Put(&readings, entry.ID(), reading)
		}
	}
	var units commands
	if !c.Rendered && !c.Generated {
		units = commandsOf(section.Systemd.Units)
	}
	for _, id := range units.makingForcefile {
		keep(id, cluster.Reading{MakesForcefile: true})
	}
	for _, file := range section.Storage.Files {
		reading := readFile(file, readerOf(path.Clean(file.Path), units.run.Has(file.Path)))
		if strings.HasPrefix(file.Path, UnitDirectory) {
			reading.Source = hashText(file.Contents.Source, false)
		}
		keep(cluster.EntryID{Kind: cluster.KindFile, Key: file.Path}, reading)
	}
	return readings
}

// readerOf returns nil for a file whose contents do not matter.
func readerOf(file string, runByUnit bool) func(string) cluster.Reading {
	directory, isConf := path.Dir(file), strings.HasSuffix(file, ".conf")
	switch {
	case file == RegistriesFile:
		return readRegistries
	case directory == RegistriesFile+".d" && isConf:
		return readRegistriesDropin
	case file == crioFile || strings.HasPrefix(file, crioDropins):
		return readCRIO
	case file == storageFile:
		return readTOML
	case file == PolicyFile:
		return readSignaturePolicy
	case path.Base(directory) == "tmpfiles.d" && isConf:
		return readTmpfiles
	case runByUnit:
		return readScript
	case strings.HasPrefix(file, UnitDirectory):
		return readUnit
	}
	return nil
}

func readFile(file ign3.File, read func(string) cluster.Reading) cluster.Reading {
	if read == nil || file.Contents.Source == nil {
		return cluster.Reading{}
	}
	text, err := plainText(file)
	if err != nil {
		// Contents that cannot be decoded at all are the config's Problem.
		return cluster.Reading{Unread: errors.Is(err, ignition.ErrTooLarge)}
	}
	return read(string(text))
}

func plainText(file ign3.File) ([]byte, error) {
	if *file.Contents.Source == "" {
		return nil, nil
	}
	source, err := ignition.Source(file)
	switch {
	case err != nil:
		return nil, err
	case len(source) > maxReadSize:
		return nil, ignition.ErrTooLarge
	case !ignition.Compressed(file):
		return source, nil
	}
	var plain bytes.Buffer
	_, err = ignition.Expand(&plain, file, source, int64(min(maxReadSize, maxExpansion*len(source))))
	return plain.Bytes(), err
}

// DefaultRuntime returns the runtime that the last of a config's CRI-O drop-ins sets, or "".
func DefaultRuntime(c *cluster.Config) string {
	var runtime string
	for _, file := range c.EntriesOf(cluster.KindFile) {
		if strings.HasPrefix(file.Key, crioDropins) {
			runtime = cmp.Or(c.Readings[file.ID()].Runtime, runtime)
		}
	}
	return runtime
}
