package dump

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/source/manifest"
)

// holding is what one file turned out to hold.
type holding struct {
	name    string
	place   place
	records []record
	// listed has the scopes of which it is a list, even an empty one.
	listed []scope
	// log is set for a log with lines that matter.
	log *scannedLog
	// ran is when a must-gather says that it ran.
	ran time.Time
	// damaged has the scopes that may have lost objects, and warning says why.
	damaged []scope
	warning string
}

// maxMessage bounds a warning or an error, since names come from outside.
const maxMessage = 1000

func describe(name string, err error) string {
	return mco.Sanitize(fmt.Sprintf("%s: %v", name, err), maxMessage)
}

// fail notes that objects of the scope may have been lost. The first error is the one that is reported.
func (h *holding) fail(lost scope, err error) {
	if h.warning == "" {
		h.warning = describe(h.name, err)
	}
	if !slices.Contains(h.damaged, lost) {
		h.damaged = append(h.damaged, lost)
	}
}

// parse asks mayGoOn after each object. Its error is a limit that a file of objects has passed.
func (h *holding) parse(data []byte, mayGoOn func() error) error {
	if h.place.use == clock {
		h.parseClock(string(data[:min(len(data), sniffSize)]))
		return nil
	}
	err := manifest.Each(data, func(o manifest.Object) error {
		if h.add(o); mayGoOn() != nil {
			return manifest.ErrLimit // the one error that stops it
		}
		return nil
	})
	if len(bytes.TrimSpace(data)) == 0 && h.place.kind != kindPod && h.place.kind != kindBudget {
		err = errors.New("it is empty")
	}
	switch {
	case errors.Is(err, manifest.ErrLimit) && (h.place.use == read || len(h.records) > 0):
		return err
	case err != nil && (h.place.use == read || len(h.records) > 0):
		h.fail(h.place.scope, err)
	case err == nil && len(h.records) == 0:
		h.noteEmptyList(data)
	}
	return nil
}

func (h *holding) add(o manifest.Object) {
	if o.Kind = cmp.Or(o.Kind, h.place.kind); o.Kind == "" {
		o.Kind = guessKind(o.JSON)
	}
	k := findKind(func(k kind) bool { return k.name == o.Kind && o.Is(k.group, k.name) })
	if k.read == nil {
		if err := manifest.Misspelt(o); err != nil {
			h.fail(h.place.scope, err)
		}
		return
	}
	o.Kind = k.name // one string for all
	r, err := k.read(o)
	switch {
	case err == nil:
		h.keep(r)
	case h.place.use == read:
		h.fail(scope{k.name, h.place.namespace}, err)
	}
}

func (h *holding) keep(r record) {
	if last := len(h.records) - 1; r.pod != nil && last >= 0 && h.records[last].pod != nil {
		r.pod.ShareWith(h.records[last].pod)
	}
	h.records = append(h.records, r)
}

var listKind = regexp.MustCompile(`\bkind"?: *"?(\w+)List\b`)

// noteEmptyList is for a typed list with no items, which shows that the cluster has no such object.
func (h *holding) noteEmptyList(data []byte) {
	if match := listKind.FindSubmatch(data[:min(len(data), sniffSize)]); match != nil {
		h.listed = append(h.listed, scope{string(match[1]), h.place.namespace})
	}
}

// parseClock reads the lines of a must-gather's timestamp file, which are Go's own format for a time.
func (h *holding) parseClock(text string) {
	for line := range strings.Lines(text) {
		if fields := strings.Fields(line); len(fields) >= 3 {
			if at, err := time.Parse("2006-01-02 15:04:05.999999999 -0700", strings.Join(fields[:3], " ")); err == nil {
				h.ran = latest(h.ran, at)
			}
		}
	}
}
