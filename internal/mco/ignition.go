package mco

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	ignerrors "github.com/coreos/ignition/v2/config/shared/errors"
	ign3 "github.com/coreos/ignition/v2/config/v3_5/types"
	"github.com/coreos/ignition/v2/config/validate"

	"mcremediation.io/operator/internal/cluster"
)

var (
	// mco-sanitize turns contents into a map with this key; Insights sets files and users to null.
	redactionMark = []byte(`"_REDACTED"`)
	strippedFiles = regexp.MustCompile(`"files"\s*:\s*null`)

	spec2Version = regexp.MustCompile(`^2\.[0-2]\.0$`)
	// Versions newer than this program are read as the newest that it knows: spec 3 only ever adds fields.
	spec3Version = regexp.MustCompile(`^3\.\d+\.0$`)
)

func hasIgnition(raw []byte) bool {
	raw = bytes.TrimSpace(raw)
	return len(raw) > 0 && string(raw) != "null"
}

// digestIgnition fills in what a config's Ignition section declares.
func digestIgnition(c *cluster.Config, raw []byte) {
	if !hasIgnition(raw) {
		return
	}
	ignition, err := decodeIgnition(raw)
	c.IgnitionVersion = Sanitize(ignition.Ignition.Version, len("10.10.0-experimental"))
	c.Redacted = bytes.Contains(raw, redactionMark)
	c.Stripped = len(ignition.Storage.Files) == 0 && strippedFiles.Match(raw)
	c.Entries = entriesOf(&ignition, c.Redacted)

	switch {
	case c.Redacted || c.Stripped:
		// Redaction itself breaks the schema.
	case err != nil:
		c.Problem = Sanitize(err.Error(), maxName)
	case !c.Rendered && !c.Generated:
		c.Problem = Sanitize(validateIgnition(ignition), maxName)
	}
}

// decodeIgnition returns as much of the section as can be read, as spec 3. Its error quotes no contents.
func decodeIgnition(raw []byte) (ign3.Config, error) {
	var ignition ign3.Config
	err := withoutValue(json.Unmarshal(raw, &ignition))
	switch version := ignition.Ignition.Version; {
	case spec2Version.MatchString(version):
		return decodeSpec2(raw)
	case spec3Version.MatchString(version), version == "" && err != nil:
		return ignition, err
	case version == "":
		return ignition, errors.New("ignition.version is missing")
	default:
		return ignition, fmt.Errorf("the MCO does not support Ignition version %.20s", version)
	}
}

// withoutValue rewords a JSON error, which may quote its input.
func withoutValue(err error) error {
	if typeErr, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && typeErr.Field != "" {
		return fmt.Errorf("%s has a value of the wrong type", typeErr.Field)
	}
	if err != nil {
		return errors.New("spec.config is not an Ignition object")
	}
	return nil
}

// validateIgnition returns the first thing that Ignition or the MCO would refuse, or "".
func validateIgnition(ignition ign3.Config) string {
	ignition.Ignition.Version = ign3.MaxVersion.String()
	for _, entry := range validate.ValidateWithContext(ignition, nil).Entries {
		// A clash is a fault of its own, which Conflicts finds across configs too.
		if !entry.Kind.IsFatal() || entry.Message == ignerrors.ErrPathConflictsSystemd.Error() {
			continue
		}
		where := strings.TrimPrefix(entry.Context.String(), "$.")
		if strings.HasSuffix(where, "source") {
			return where + " is not a valid URL"
		}
		// What follows a colon or a quote may be the offending text.
		message, _, _ := strings.Cut(strings.ReplaceAll(entry.Message, `"`, ":"), ":")
		return where + ": " + message
	}
	for _, file := range ignition.Storage.Files {
		if file.Mode != nil && *file.Mode > int(os.ModePerm) {
			return fmt.Sprintf("the mode of %s is %#o, above 0777; JSON takes modes in decimal", file.Path, *file.Mode)
		}
	}
	return ""
}
