package mco

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf8"

	"mcremediation.io/operator/internal/cluster"
)

const (
	klogHeader   = "E0102 03:04:05.678901    2417 file.go:12] "
	logStamp     = "2026-01-02T03:04:05.678901234Z "
	retryLine    = "Failed to update OS to registry.example/os:1 (will retry): error running rpm-ostree rebase: error: no such host"
	refusedLine  = `error when evicting pods/"db-0" -n "shop" (will retry after 5s): Cannot evict pod as it would violate the pod's disruption budget.`
	timedOut     = `error when evicting pods/"db-0" -n "shop": global timeout reached: 1m30s`
	lingers      = `error when waiting for pod "web-1" in namespace "shop" to terminate: context deadline exceeded`
	drainAttempt = "node w0: Drain failed. Waiting 1 minute then retrying. Error message from drain: "
)

// logOf gives each message a header. A message may have further lines.
func logOf(messages ...string) string {
	return klogHeader + strings.Join(messages, "\n"+klogHeader) + "\n"
}

func scanned(t *testing.T, log string) []string {
	t.Helper()
	lines, _, err := ScanLog(strings.NewReader(log), "pod")
	if err != nil {
		t.Fatal(err)
	}
	kinds := []string{"os", "sync", "drain", "refused", "render"}
	var got []string
	for _, line := range lines {
		got = append(got, strings.Join([]string{kinds[line.Kind], line.Node, line.Pod, line.Text}, "|"))
	}
	return got
}

var logCases = map[string]struct {
	log  string
	want []string
}{
	"nothing known": {logOf("Running: rpm-ostree status", "node w0: cordoning"), nil},
	"an error of several lines": {
		logOf("Starting to manage node: w0", retryLine+"\n: exit status 1", "Running: rpm-ostree cleanup -p\nnot an error"),
		[]string{"os|w0||" + retryLine + " : exit status 1"},
	},
	"the first and the last error": {
		logOf(`Marking Degraded due to: "one\nline"`, "Marking Degraded due to: two", "Marking Unreconcilable due to: three"),
		[]string{"sync|||one line", "sync|||three"},
	},
	"an update that got through": {logOf(retryLine, "Marking Degraded due to: x", "initiating reboot: Node will reboot into config b"), nil},
	"another try":                {logOf("Starting update from a to b: &{}", retryLine, "Starting update from a to b: &{}"), []string{"os|||" + retryLine}},
	"another target":             {logOf("Starting update from a to b: &{}", retryLine, "Starting update from a to c: &{}"), nil},
	"a drain with two pods": {
		logOf(refusedLine, refusedLine, drainAttempt+"["+timedOut+", "+lingers+"]"),
		[]string{"refused||shop/db-0|" + refusedLine, "drain|w0|shop/db-0|" + timedOut, "drain|w0|shop/web-1|" + lingers},
	},
	"a later attempt without the pod": {logOf(refusedLine, drainAttempt+timedOut, drainAttempt+lingers), []string{"drain|w0|shop/web-1|" + lingers}},
	"a pod that was evicted":          {logOf(refusedLine, drainAttempt+timedOut, "node w0: Evicted pod shop/db-0"), nil},
	"a drain that ended":              {logOf(refusedLine, drainAttempt+timedOut, "node w0: operation successful; applying completion annotation"), nil},
	"another node's drain ended": {
		logOf(drainAttempt+timedOut, "node w1: operation successful; applying completion annotation"), []string{"drain|w0|shop/db-0|" + timedOut},
	},
	"the daemon's own drain": {
		logOf("Starting to manage node: w0", "evicting pod shop/web-1", `Draining failed with: error when waiting for pod "web-1" terminating: timeout, retrying`),
		[]string{`drain|w0|shop/web-1|error when waiting for pod "web-1" terminating: timeout`},
	},
	"the daemon's own drain ended": {logOf(refusedLine, "Draining failed with: "+timedOut+", retrying", "drain complete"), nil},
	"renders that wait": {
		logOf("Error syncing machineconfigpool master: ControllerConfig has not completed: completed(false) running(true) failing(false)",
			`Dropping machineconfigpool "worker" out of the queue: KubeletConfig has not completed`,
			"Error syncing machineconfigpool infra: something else", "Pool master: now targeting: rendered-master-1"),
		[]string{"render|||Error syncing machineconfigpool worker: KubeletConfig has not completed"},
	},
	"a diff that imitates a line": {
		logOf("content mismatch for file \"/etc/x\" (-want +got):\n- \t"+klogHeader+retryLine+"\n+\u00a0\t"+logStamp+klogHeader+refusedLine+"\n  "+klogHeader+refusedLine, retryLine),
		[]string{"os|||" + retryLine},
	},
	"a diff after an error": {logOf(retryLine + "\n+ \tS3CRET\nS3CRET"), []string{"os|||" + retryLine}},
	"a diff with no margin": {
		logOf("content mismatch for file /etc/x: A: x", "Marking Degraded due to: S3CRET", "Marking Degraded due to: unexpected on-disk state validating against rendered-a"),
		[]string{"sync|||unexpected on-disk state validating against rendered-a"},
	},
	"an error that goes on to quote a file": {logOf("Marking Degraded due to: bad unit\nS3CRET"), []string{"sync|||bad unit"}},
	"the rest of a long line":               {strings.Repeat("x", maxLogEntry) + logOf(retryLine), nil},
}

func TestScanLog(t *testing.T) {
	forms := map[string]func(string) string{
		"plain":      func(log string) string { return log },
		"CRLF":       func(log string) string { return strings.ReplaceAll(log, "\n", "\r\n") },
		"unfinished": func(log string) string { return strings.TrimSuffix(log, "\n") },
		"stamped":    func(log string) string { return logStamp + strings.ReplaceAll(log, "\n", "\n"+logStamp) },
	}
	for name, c := range logCases {
		for form, write := range forms {
			if got := scanned(t, write(c.log)); !slices.Equal(got, c.want) {
				t.Errorf("%s, %s:\n got %q\nwant %q", name, form, got, c.want)
			}
		}
	}
}

func TestScanLogKeepsWhatItReadBeforeAnError(t *testing.T) {
	broken := errors.New("broken")
	log := io.MultiReader(strings.NewReader(logOf("Starting to manage node: w0")+logStamp+logOf(retryLine)), iotest.ErrReader(broken))
	lines, node, err := ScanLog(log, "mcd-1")
	want := cluster.LogLine{Kind: cluster.LogOSError, From: "mcd-1", At: time.Date(2026, 1, 2, 3, 4, 5, 678901234, time.UTC), Node: "w0", Text: retryLine}
	if !errors.Is(err, broken) || node != "w0" || !slices.Equal(lines, []cluster.LogLine{want}) {
		t.Errorf("got %+v, %q, %v", lines, node, err)
	}
}

func TestScanLogKeepsTheNewestOfTooMany(t *testing.T) {
	var messages []string
	for i := range 3 * maxLogLines {
		messages = append(messages, strings.Replace(refusedLine, "db-0", fmt.Sprint("db-", i), 1))
	}
	got := scanned(t, logOf(messages...))
	if len(got) > maxLogLines || !strings.HasSuffix(got[len(got)-1], messages[len(messages)-1]) {
		t.Errorf("kept %d lines, the last being %q", len(got), got[len(got)-1])
	}
}

func FuzzScanLog(f *testing.F) {
	for _, c := range logCases {
		f.Add(c.log[:min(len(c.log), 2000)])
	}
	f.Fuzz(func(t *testing.T, log string) {
		lines, _, err := ScanLog(strings.NewReader(log), "pod")
		if err != nil || len(lines) > maxLogLines {
			t.Fatalf("%d lines, %v", len(lines), err)
		}
		for _, line := range lines {
			if !utf8.ValidString(line.Text) || Sanitize(line.Text, maxMessage) != line.Text {
				t.Errorf("not fit to show: %q", line.Text)
			}
		}
		// As the lines of a diff, the same text gives nothing.
		if got := scanned(t, "+ \t"+strings.ReplaceAll(log, "\n", "\n+ \t")); got != nil {
			t.Errorf("took %q from a diff", got)
		}
	})
}

func BenchmarkScanLog(b *testing.B) {
	for name, message := range map[string]string{"unrelated": "Running: rpm-ostree status --json, and so on for a line of the usual length", "refusals": refusedLine} {
		log := strings.Repeat(logStamp+logOf(message), 10000)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(log)))
			b.ReportAllocs()
			for b.Loop() {
				if _, _, err := ScanLog(strings.NewReader(log), "pod"); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
