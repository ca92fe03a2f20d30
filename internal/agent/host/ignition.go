package host

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	ign2 "github.com/coreos/ignition/config/v2_2/types"
	ign3 "github.com/coreos/ignition/v2/config/v3_5/types"
	"github.com/vincent-petithory/dataurl"
)

// maxFileSize bounds what a compressed file may expand to in memory.
const maxFileSize = 64 << 20

// ignition is what the daemon validates of an Ignition config of any version.
type ignition struct {
	files []ign3.File
	units []ign3.Unit
	// emptyDropinsExist is set for version 2, where an empty drop-in is an
	// empty file. From version 3 it is no file.
	emptyDropinsExist bool
}

// parseIgnition decodes without Ignition's own parser, which is stricter than
// the older daemons are, and whose reports quote the config.
func parseIgnition(raw []byte) (ignition, error) {
	if len(raw) == 0 {
		return ignition{}, errors.New("it has no Ignition section")
	}
	var header struct {
		Ignition struct {
			Version string `json:"version"`
		} `json:"ignition"`
	}
	if err := unmarshal(raw, &header); err != nil {
		return ignition{}, err
	}
	switch version := header.Ignition.Version; {
	case strings.HasPrefix(version, "3."):
		// Files and units have the same fields in every 3.x.
		var config ign3.Config
		err := unmarshal(raw, &config)
		return ignition{files: config.Storage.Files, units: config.Systemd.Units}, err
	case version == "2.2.0":
		var config ign2.Config
		err := unmarshal(raw, &config)
		return ignition{files: filesFromV2(config.Storage.Files), units: unitsFromV2(config.Systemd.Units), emptyDropinsExist: true}, err
	default:
		return ignition{}, fmt.Errorf("its Ignition version %.20q is neither 2.2.0 nor 3.x", version)
	}
}

// filesFromV2 keeps only the last entry for each path, as the daemon does.
func filesFromV2(files []ign2.File) []ign3.File {
	var converted []ign3.File
	for _, old := range files {
		var file ign3.File
		file.Path, file.Mode = old.Path, old.Mode
		file.Contents = ign3.Resource{Source: &old.Contents.Source, Compression: &old.Contents.Compression}
		if old.Append {
			file.Append = []ign3.Resource{file.Contents}
		}
		if old.User != nil {
			file.User = ign3.NodeUser{ID: old.User.ID, Name: &old.User.Name}
		}
		if old.Group != nil {
			file.Group = ign3.NodeGroup{ID: old.Group.ID, Name: &old.Group.Name}
		}
		converted = slices.DeleteFunc(converted, func(f ign3.File) bool { return f.Path == old.Path })
		converted = append(converted, file)
	}
	return converted
}

// unitsFromV2 drops enablement, which no daemon validates in version 2.
func unitsFromV2(units []ign2.Unit) []ign3.Unit {
	var converted []ign3.Unit
	for _, old := range units {
		unit := ign3.Unit{Name: old.Name, Contents: &old.Contents}
		if old.Mask {
			unit.Mask = &old.Mask
		}
		for _, dropin := range old.Dropins {
			unit.Dropins = append(unit.Dropins, ign3.Dropin{Name: dropin.Name, Contents: &dropin.Contents})
		}
		converted = append(converted, unit)
	}
	return converted
}

// decodeContents returns a file's contents and, if it was compressed, its compressed form.
func decodeContents(resource ign3.Resource) (contents, compressed []byte, err error) {
	if resource.Source == nil {
		return nil, nil, nil
	}
	url, err := dataurl.DecodeString(*resource.Source)
	if err != nil {
		// The library's error can quote the data.
		return nil, nil, errors.New("its source is not a valid data URL")
	}
	switch valueOf(resource.Compression) {
	case "":
		return url.Data, nil, nil
	case "gzip":
		contents, err = gunzip(url.Data)
		return contents, url.Data, err
	default:
		return nil, nil, errors.New("its compression is not gzip")
	}
}

func gunzip(data []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	contents, err := io.ReadAll(io.LimitReader(reader, maxFileSize+1))
	if len(contents) > maxFileSize {
		return nil, fmt.Errorf("it expands to more than %d MiB", maxFileSize>>20)
	}
	return contents, err
}

func valueOf[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}
