package host

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// hostWithFiles opens a directory with the given files, each of which can be run.
func hostWithFiles(t *testing.T, files map[string]string) *Host {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	h, err := Open(dir, time.Now)
	if err != nil {
		t.Fatal(err)
	}
	h.WithoutChroot()
	t.Cleanup(func() { _ = h.Close() })
	return h
}

func TestLastFinalization(t *testing.T) {
	const (
		began   = "Stopping OSTree Finalize Staged Deployment...\nFinalizing staged deployment\n"
		swapped = "Bootloader updated; bootconfig swap: yes; bootversion: boot.0.1, deployment count change: 1\n"
		passed  = "ostree-finalize-staged.service: Deactivated successfully.\n"
		full    = "error: Installing kernel: No space left on device\nostree-finalize-staged.service: Failed with result 'exit-code'.\n"
		timeout = "ostree-finalize-staged.service: Failed with result 'timeout'."
	)
	for name, c := range map[string]struct{ log, want string }{
		"nothing was staged":       {"", ""},
		"finalized":                {began + swapped + passed, ""},
		"the journal ends early":   {began + swapped, ""},
		"an error":                 {began + full, "Installing kernel: No space left on device"},
		"a time-out":               {began + timeout + "\n", timeout},
		"the power was cut":        {began, neverFinished},
		"a second run passed":      {began + full + began + swapped + passed, ""},
		"a second run failed":      {began + swapped + passed + began + timeout, timeout},
		"an error with no message": {began + "error:\n", noReasonGiven},
	} {
		if got := lastFinalization(c.log); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestFinalizeFailureAsksEachSource(t *testing.T) {
	const noPrevious = `*--boot=-1*) echo "No journal boot entry found" >&2; exit 1;; `
	for name, c := range map[string]struct{ stamp, journal, want, wantErr string }{
		"none has one":           {},
		"the stamp":              {stamp: "No space left\nmore", journal: "*) exit 1;;", want: "No space left"},
		"an empty stamp":         {stamp: "\n", want: noReasonGiven},
		"this boot's journal":    {journal: `*--boot=0*boot-complete*) echo "` + passedOn + ` No space left";;`, want: "No space left"},
		"the last boot's":        {journal: `*--boot=-1*finalize-staged*) echo "error: No space left";; *) exit 1;;`, want: "No space left"},
		"the first boot":         {journal: noPrevious + `*--list-boots) echo " 0 1f2e Mon";;`},
		"an unreadable old boot": {journal: noPrevious + `*--list-boots) printf -- "-1 aa Sun\n 0 1f2e Mon\n";;`, wantErr: "No journal boot entry"},
		"no journal":             {journal: "*) exit 1;;", wantErr: "journalctl"},
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{"/usr/bin/journalctl": "#!/bin/sh\ncase \"$*\" in " + c.journal + " esac\n"}
			if c.stamp != "" {
				files[finalizeStampPath] = c.stamp
			}
			got, err := hostWithFiles(t, files).finalizeFailure(t.Context())
			if got != c.want || (err == nil) != (c.wantErr == "") || err != nil && !strings.Contains(err.Error(), c.wantErr) {
				t.Errorf("got %q and %v, want %q and an error with %q", got, err, c.want, c.wantErr)
			}
		})
	}
}

func TestFreeSpace(t *testing.T) {
	h := hostWithFiles(t, map[string]string{"/boot/vmlinuz": "kernel"})
	if available, total, err := h.freeSpace("/boot"); err != nil || available == 0 || available >= total {
		t.Errorf("got %d of %d bytes and %v, want a part of the whole", available, total, err)
	}
	for _, notADirectory := range []string{"/sysroot", "/boot/vmlinuz"} {
		if _, _, err := h.freeSpace(notADirectory); err == nil || !strings.Contains(err.Error(), notADirectory) {
			t.Errorf("%s: got %v, want an error that names it", notADirectory, err)
		}
	}
}
