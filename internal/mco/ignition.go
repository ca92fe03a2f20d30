package mco

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	ignerrors "github.com/coreos/ignition/v2/config/shared/errors"
	ign3 "github.com/coreos/ignition/v2/config/v3_5/types"
	"github.com/coreos/ignition/v2/config/validate"
	"github.com/coreos/vcontext/path"
	"github.com/coreos/vcontext/report"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/ignition"
)

var (
	// mco-sanitize turns contents into a map with this key; Insights sets files and users to null.
	redactionMark = []byte(`"_REDACTED"`)
	strippedFiles = regexp.MustCompile(`"files"\s*:\s*null`)
)

// IsRedacted reports whether mco-sanitize has hidden a part of some JSON.
func IsRedacted(raw []byte) bool { return bytes.Contains(raw, redactionMark) }

// digestIgnition fills in what a config's Ignition section declares. It returns the section, and why it could
// not be read whole, for the caller to judge.
func digestIgnition(c *cluster.Config, raw []byte) (ign3.Config, error) {
	section, err := ignition.Convert(raw)
	c.IgnitionVersion = Sanitize(section.Ignition.Version, len("10.10.0-experimental"))
	c.Redacted = IsRedacted(raw)
	c.Stripped = len(section.Storage.Files) == 0 && strippedFiles.Match(raw)
	c.Entries = entriesOf(&section, c.Redacted)
	if !c.Redacted {
		c.Readings = readingsOf(c, &section)
	}
	return section, err
}

// digestStoredIgnition is digestIgnition for a config from a cluster, or from a dump of one.
func digestStoredIgnition(c *cluster.Config, raw []byte) {
	switch section, err := digestIgnition(c, raw); {
	case c.Redacted || c.Stripped:
		// Redaction itself breaks the schema.
	case err != nil:
		c.Problem = Sanitize(err.Error(), maxName)
	case !c.Rendered && !c.Generated:
		c.Problem = Sanitize(validateIgnition(section), maxName)
	}
}

// validateIgnition returns the first thing that Ignition or the MCO would refuse, or "".
func validateIgnition(section ign3.Config) string {
	section.Ignition.Version = ign3.MaxVersion.String()
	for _, entry := range validationErrors(section) {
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
	for _, file := range section.Storage.Files {
		if ignition.HasBadMode(file) {
			return fmt.Sprintf("the mode of %s is %#o, above 0777; JSON takes modes in decimal", file.Path, *file.Mode)
		}
	}
	return ""
}

// validationErrors has Ignition validate a section. It compares each link with every other path, which is quadratic,
// so a section with more links than any real one has them validated one by one.
func validationErrors(section ign3.Config) []report.Entry {
	const manyLinks = 100
	var apart []ign3.Link
	if len(section.Storage.Links) > manyLinks {
		apart, section.Storage.Links = section.Storage.Links, nil
	}
	entries := validate.ValidateWithContext(section, nil).Entries
	for i, link := range apart {
		for _, entry := range validate.ValidateWithContext(link, nil).Entries {
			entry.Context = path.New("json", "storage", "links", i).Append(entry.Context.Path...)
			entries = append(entries, entry)
		}
	}
	return entries
}
