package host

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// rpm-ostreed does a little even while its transaction hangs, since the daemon asks it something once a minute.
const (
	idleWriting = 256 << 10
	idleShare   = 0.03
	// tick is the unit of processor time in /proc, on every architecture that OpenShift runs on.
	tick = 10 * time.Millisecond
)

// errNoService keeps a service that is not seen from counting as an idle one.
var errNoService = errors.New("no process of rpm-ostreed.service is seen on the host, so nothing shows whether it makes progress")

// work is what a process, and those of its children that have ended, have done so far.
type work struct {
	processor time.Duration
	written   uint64
}

// watchWork says what rpm-ostreed and its helpers do in a period. It is empty if that is no more than being idle.
func (h *Host) watchWork(ctx context.Context, period time.Duration) (string, error) {
	before, err := h.workOfService()
	if err != nil {
		return "", err
	}
	if err := wait(ctx, period); err != nil {
		return "", fmt.Errorf("nothing was cancelled: %w", err)
	}
	after, err := h.workOfService()
	if errors.Is(err, errNoService) {
		err = nil // it has ended, and its transaction with it
	}
	return progressBetween(before, after, period), err
}

func progressBetween(before, after map[string]work, period time.Duration) string {
	if !slices.Equal(slices.Sorted(maps.Keys(before)), slices.Sorted(maps.Keys(after))) {
		return "started or ended a process"
	}
	var done work
	for id, now := range after {
		done.processor += now.processor - before[id].processor
		done.written += now.written - before[id].written
	}
	switch {
	case done.written > idleWriting:
		return fmt.Sprintf("wrote %d KiB", done.written>>10)
	case done.processor.Seconds() > idleShare*period.Seconds():
		return fmt.Sprintf("used %s of processor time", done.processor)
	}
	return ""
}

// workOfService has the processes of rpm-ostreed.service, by their ID. Its helpers pull images and run scripts.
func (h *Host) workOfService() (map[string]work, error) {
	entries, err := h.readDir("/proc")
	if err != nil {
		return nil, fmt.Errorf("listing the host's processes: %w", err)
	}
	processes, listed := map[string]work{}, false
	for _, entry := range entries {
		if _, err := strconv.Atoi(entry.Name()); err != nil {
			continue
		}
		dir := path.Join("/proc", entry.Name())
		listed = true
		// A process that has just ended has no group either.
		if group, _ := h.readFile(path.Join(dir, "cgroup")); !strings.Contains(string(group), "/rpm-ostreed.service") {
			continue
		}
		if processes[entry.Name()], err = h.workOf(dir); err != nil {
			return nil, fmt.Errorf("reading what rpm-ostreed does: %w", err)
		}
	}
	if listed && len(processes) == 0 {
		return nil, errNoService
	}
	return processes, nil
}

func (h *Host) workOf(dir string) (w work, err error) {
	stat, err := h.readFile(path.Join(dir, "stat"))
	if err != nil {
		return w, err
	}
	// The name before the fields may hold anything. After it, the four times are the 12th to the 15th.
	const firstTime, times = 11, 4
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) < firstTime+times {
		return w, fmt.Errorf("%s/stat is too short", dir)
	}
	for _, field := range fields[firstTime : firstTime+times] {
		ticks, err := strconv.ParseInt(field, 10, 64)
		if err != nil {
			return w, err
		}
		w.processor += time.Duration(ticks) * tick
	}
	counters, err := h.readFile(path.Join(dir, "io"))
	if err != nil {
		return w, err
	}
	var read uint64
	_, err = fmt.Sscanf(string(counters), "rchar: %d\nwchar: %d", &read, &w.written)
	return w, err
}
