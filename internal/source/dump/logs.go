package dump

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"k8s.io/apimachinery/pkg/util/sets"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
)

var (
	mcoPod = regexp.MustCompile(`machine-config-(?:daemon(?:-[a-z0-9]+)?|controller(?:-[a-z0-9]+){0,2})`)
	// klogLine and objectLine start in the first column, as nothing that is quoted in an object or a diff does.
	klogLine   = regexp.MustCompile(`(?m)^(?:\d{4}-\d\d-\d\dT\S+ )?[IWEF]\d{4} \d\d:\d\d:\d\d`)
	objectLine = regexp.MustCompile(`(?m)^(?:apiVersion:|kind:|[{\[]\s*(?:["{]|$))`)
)

// podNamedIn returns the daemon's or the controller's pod that a path names first, if any.
func podNamedIn(name string) string { return mcoPod.FindString(name) }

// isLog goes by the content of any file but a log of a known pod. Throttling messages come before oc's objects too.
func isLog(at place, head []byte) bool {
	if at.kind != "" || at.use == clock {
		return at.kind == kindLog
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), head) // a head may end within a character
	return klogLine.Match(text) && !objectLine.Match(text)
}

// scannedLog is what is kept of one log.
type scannedLog struct {
	file, pod string
	// node is the daemon's, if the log tells.
	node  string
	lines []cluster.LogLine
	// previous is true for the log of a container that has ended, and loose for one that a person has saved.
	previous, loose bool
}

// readLog keeps what it could read of a log that is cut short.
func (r *Reader) readLog(ctx context.Context, e entry, content io.Reader) error {
	log := &scannedLog{file: e.name, pod: e.place.pod, previous: strings.Contains(path.Base(e.name), "previous"), loose: !e.place.inTree}
	text := transform.NewReader(metered(ctx, content, func(int64) error { return nil }), unicode.BOMOverride(transform.Nop))
	var err error
	log.lines, log.node, err = mco.ScanLog(text, cmp.Or(log.pod, path.Base(e.name)))
	h := r.hold(e)
	if len(log.lines) > 0 {
		h.log = log
	}
	if len(log.lines) > 0 || log.node != "" || log.pod != "" {
		h.listed = []scope{{kind: kindLog}}
	}
	if err != nil {
		h.fail(scope{kind: kindLog}, err)
	}
	r.files.Add(1)
	return ctx.Err()
}

func (l *scannedLog) last() time.Time { return l.lines[len(l.lines)-1].At }

func (l *scannedLog) ofController() bool {
	if l.pod != "" {
		return strings.HasPrefix(l.pod, mco.ComponentController)
	}
	return l.node == "" && !slices.ContainsFunc(l.lines, func(line cluster.LogLine) bool {
		return line.Kind == cluster.LogOSError || line.Kind == cluster.LogSyncError || line.Kind == cluster.LogDrainFailed && line.Node == ""
	})
}

var errUnknownNode = errors.New("nothing shows which node's daemon wrote this log. Put the node's name in the file's name")

// placeLogs keeps only what a directory would have had opened, so that an archive gives the same snapshot.
func (a *assembly) placeLogs(logs []*scannedLog) {
	daemons := sets.New[string]()
	for _, log := range pick.Where(logs, func(log *scannedLog) bool { return !log.ofController() }) {
		daemons.Insert(log.pod)
	}
	for _, log := range slices.SortedFunc(slices.Values(logs), compareLogs) {
		if log.ofController() {
			if a.needs.controllerLog {
				a.Logs.Controller = a.continued(a.Logs.Controller, log, "")
			}
		} else if node := a.nodeOf(log, len(daemons) == 1 && len(a.needs.nodeOfPod) == 0); a.needs.daemonLogs.Has(node) {
			cluster.Put(&a.Logs.Daemon, node, a.continued(a.Logs.Daemon[node], log, node))
		} else if node == "" && log.loose && len(a.needs.daemonLogs) > 0 {
			a.warnings = append(a.warnings, describe(log.file, errUnknownNode))
		}
	}
}

// compareLogs puts the older first.
func compareLogs(a, b *scannedLog) int {
	if a.previous != b.previous {
		return compareBools(b.previous, a.previous)
	}
	return cmp.Or(a.last().Compare(b.last()), cmp.Compare(a.file, b.file))
}

// continued adds a later log, which outdates the earlier lines of each shape that it has.
func (a *assembly) continued(earlier []cluster.LogLine, log *scannedLog, node string) []cluster.LogLine {
	lines := pick.Where(earlier, func(old cluster.LogLine) bool {
		return !slices.ContainsFunc(log.lines, func(line cluster.LogLine) bool { return line.Kind == old.Kind })
	})
	for _, line := range log.lines {
		if line.Kind != cluster.LogEvictionRefused {
			line.Node = cmp.Or(line.Node, node)
		}
		lines, a.Now = append(lines, line), latest(a.Now, line.At)
	}
	return lines
}

// nodeOf is empty if nothing tells. Whoever saves a daemon's log beside a dump with one node in trouble means that node.
// In a must-gather's tree that holds only for a log that is the only one.
func (a *assembly) nodeOf(log *scannedLog, onlyDaemon bool) string {
	if node := cmp.Or(a.needs.nodeOfPod[log.pod], log.node); node != "" || !log.loose && !onlyDaemon {
		return node
	}
	named := ""
	for name := range a.Nodes {
		if strings.Contains(path.Base(log.file), name) && (len(name) > len(named) || len(name) == len(named) && name < named) {
			named = name
		}
	}
	if named == "" && len(a.needs.daemonLogs) == 1 {
		return a.needs.daemonLogs.UnsortedList()[0]
	}
	return named
}
