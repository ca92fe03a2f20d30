package mco

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"

	ign3 "github.com/coreos/ignition/v2/config/v3_5/types"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"github.com/vincent-petithory/dataurl"
	"k8s.io/utils/ptr"

	"mcremediation.io/operator/internal/cluster"
)

// ReadProposedConfig digests a config that has yet to be applied. Nothing has been stripped from such a
// config, and its Problem includes files that render and then fail on a node, after its drain.
func ReadProposedConfig(config *mcfgv1.MachineConfig) *cluster.Config {
	c, raw := ReadConfig(config), config.Spec.Config.Raw
	if c.Problem != "" || c.Redacted || !hasIgnition(raw) {
		return c
	}
	ignition, err := decodeIgnition(raw)
	problem := unwritableFile(ignition, raw)
	if err != nil {
		problem = err.Error()
	} else if invalid := validateIgnition(ignition); invalid != "" {
		problem = invalid
	}
	c.Stripped, c.Problem = false, Sanitize(problem, maxName)
	return c
}

// unwritableFile describes the first file whose contents the daemon could not get, or returns "".
func unwritableFile(ignition ign3.Config, raw []byte) string {
	for _, file := range ignition.Storage.Files {
		if file.Contents.Source == nil || *file.Contents.Source == "" {
			continue
		}
		url, err := dataurl.DecodeString(*file.Contents.Source)
		if err != nil {
			return "the source of " + file.Path + " is not a data URL, and the MCO fetches nothing"
		}
		if ptr.Deref(file.Contents.Compression, "") == "gzip" && !isGzip(url.Data) {
			return "the source of " + file.Path + " is not the gzip that its compression says"
		}
	}
	if path := butaneFile(raw); path != "" {
		return path + " has Butane's inline or local, which Ignition ignores, so the file would be empty"
	}
	return ""
}

func isGzip(data []byte) bool {
	// An object of a megabyte or two holds no real file beyond this.
	const maxSize = 256 << 20
	plain, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		_, err = io.Copy(io.Discard, io.LimitReader(plain, maxSize))
	}
	return err == nil
}

// butaneFile returns the path of the first file whose contents were never translated to Ignition, or "".
func butaneFile(raw []byte) string {
	var section struct {
		Storage struct {
			Files []struct {
				Path     string
				Contents struct{ Source, Inline, Local string }
			}
		}
	}
	_ = json.Unmarshal(raw, &section) // decodeIgnition reports what does not decode
	for _, file := range section.Storage.Files {
		if file.Contents.Source == "" && file.Contents.Inline+file.Contents.Local != "" {
			return file.Path
		}
	}
	return ""
}
