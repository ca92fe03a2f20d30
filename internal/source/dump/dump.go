// Package dump reads a [cluster.Snapshot] from what users have: a must-gather, an inspect directory,
// an Insights archive, or the output of oc get. Archives are streamed, and never unpacked to disk.
package dump

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"mcremediation.io/operator/internal/cluster"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

var (
	// ErrNothing is the error for input with no node, no pool and no operator, which must never pass for a healthy cluster.
	ErrNothing = errors.New("the input has no Node and no MachineConfigPool")
	// ErrLimit is the error for input that is beyond the Limits.
	ErrLimit = errors.New("the input is too large")
)

// Limits keep a damaged or hostile archive from using up the machine.
type Limits struct {
	// File bounds one file of objects, and a zip archive that has to be held in memory.
	File int64
	// Parsed bounds all the files of objects together.
	Parsed int64
	// Unpacked bounds everything in the archives, logs included.
	Unpacked int64
	// Buffered bounds the memory for an archive's old renders and pods. Past it they are parsed, needed or not.
	Buffered int64
	// Entries bounds the number of files, and Nesting the number of archives inside each other.
	Entries, Nesting int
}

// DefaultLimits are far above any real must-gather. docs/cli.md gives the same figures.
var DefaultLimits = Limits{File: 256 << 20, Parsed: 4 << 30, Unpacked: 128 << 30, Buffered: 24 << 20, Entries: 2_000_000, Nesting: 4}

// Reader reads one dump. Use it once.
type Reader struct {
	Limits Limits
	Stdin  io.Reader

	holdings []*holding
	files    atomic.Int64
	work     chan func()
	deferred []entry
	buffered bufferedFiles

	entries          int
	parsed, unpacked int64
}

// Files is how many files have been parsed so far. It may be called during Read.
func (r *Reader) Files() int64 { return r.files.Load() }

// Read merges the paths into one snapshot. The warnings name the files that could not be read.
func (r *Reader) Read(ctx context.Context, paths []string) (snapshot *cluster.Snapshot, warnings []string, err error) {
	err = r.inParallel(func() error {
		for _, path := range paths {
			if err := r.readPath(ctx, path); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		err = r.inParallel(func() error { return r.readDeferred(ctx) })
	}
	for _, h := range r.holdings {
		if h.warning != "" {
			warnings = append(warnings, h.warning)
		}
	}
	slices.Sort(warnings)
	if err != nil {
		return nil, warnings, err
	}
	snapshot = merge(r.holdings).assemble().Snapshot
	if len(snapshot.Nodes) == 0 && len(snapshot.Pools) == 0 && snapshot.Operator == nil {
		return nil, warnings, ErrNothing
	}
	return snapshot, warnings, nil
}

// hold returns the record of a file, to be filled in.
func (r *Reader) hold(e entry) *holding {
	h := &holding{name: e.name, place: e.place}
	r.holdings = append(r.holdings, h)
	return h
}

// inParallel has every core parse what the walk reads. The channel bounds how many files are in memory.
func (r *Reader) inParallel(walk func() error) error {
	const maxWorkers = 8
	r.work = make(chan func(), 1)
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), maxWorkers) {
		workers.Go(func() {
			for parse := range r.work {
				parse()
			}
		})
	}
	defer workers.Wait()
	defer close(r.work)
	return walk()
}

// readDeferred reads those of the old renders and the pods that the nodes turn out to need.
func (r *Reader) readDeferred(ctx context.Context) error {
	needs := needsOf(merge(r.holdings).assemble().Snapshot)
	for _, e := range r.deferred {
		if !needs.file(e.place) {
			continue
		}
		e.reopens = false
		if err := r.readEntry(ctx, e); err != nil {
			return err
		}
	}
	for _, file := range r.buffered.files {
		if needs.file(file.place) && ctx.Err() == nil {
			r.submit(file.name, file.place, r.buffered.contents(file))
		}
	}
	return ctx.Err()
}

func (r *Reader) parse(e entry, content io.Reader) error {
	tooLarge := fmt.Errorf("%w: %s has more than %d MiB", ErrLimit, e.name, r.Limits.File>>20)
	if e.size > r.Limits.File {
		return tooLarge
	}
	data, err := readAll(content, e.size, r.Limits.File+1)
	r.parsed += int64(len(data))
	switch {
	case int64(len(data)) > r.Limits.File:
		return tooLarge
	case r.parsed > r.Limits.Parsed:
		return fmt.Errorf("%w: it has more than %d MiB of objects", ErrLimit, r.Limits.Parsed>>20)
	case err != nil:
		return err
	}
	if e.nesting == 0 || !e.place.canWait() || !r.buffered.put(e, data, r.Limits.Buffered) {
		r.submit(e.name, e.place, data)
	} else {
		r.hold(e)
	}
	return nil
}

func (r *Reader) submit(name string, at place, data []byte) {
	h := r.hold(entry{name: name, place: at})
	r.work <- func() {
		h.parse(data)
		r.files.Add(1)
	}
}
