// Package dump reads a [cluster.Snapshot] from what users have: a must-gather, an inspect directory,
// an Insights archive, or the output of oc get. Archives are streamed, and never unpacked to disk.
//
// The walk makes a holding of each file, with a record for each object in it. Files that were collected together form an origin.
// Origins are compared, so that only those of one cluster and one time are merged and assembled into the snapshot.
package dump

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
	"k8s.io/apimachinery/pkg/util/sets"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/pick"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// ErrNothing is the error for input with no node, no pool and no operator, which must never pass for a healthy cluster.
var ErrNothing = errors.New("the input has no Node and no MachineConfigPool")

// Reader reads one dump. Use it once.
type Reader struct {
	Limits Limits
	Stdin  io.Reader
	// AllWorkloads has every pod, budget and virtual machine read, and not only those that some trouble calls for.
	AllWorkloads bool

	holdings  []*holding
	postponed []entry
	buffered  bufferedFiles
	// podLists has the namespaces whose pods a must-gather lists in one file.
	podLists sets.Set[place]
	notes    []string
	// assembled is kept only for AllWorkloads.
	assembled *assembly
	// printed names the first stray file that oc printed for people. Must-gathers have those too, so it matters only if there is nothing else.
	printed string

	files atomic.Int64
	work  chan func()
	room  *semaphore.Weighted
	stop  context.CancelCauseFunc

	spent        spending
	baseHeap     int64
	largestPlain atomic.Int64
}

// Files is how many files have been parsed so far. It may be called during Read.
func (r *Reader) Files() int64 { return r.files.Load() }

// Notes name the older dumps that Read has left out. Unlike a warning, a note does not make the answer incomplete.
func (r *Reader) Notes() []string { return r.notes }

// Read merges the paths into one snapshot. The warnings name the files that could not be read.
func (r *Reader) Read(ctx context.Context, paths []string) (snapshot *cluster.Snapshot, warnings []string, err error) {
	ctx, r.stop = context.WithCancelCause(ctx)
	defer r.stop(nil)
	r.room, r.podLists, r.baseHeap = semaphore.NewWeighted(inFlight), sets.New[place](), liveHeap()

	a, err := r.pass(ctx, func() error { return r.readPaths(ctx, paths) })
	// The pods come before the logs, since they say which node each log is from.
	for _, logs := range []bool{false, true} {
		if err != nil {
			return nil, nil, err
		}
		if wanted := r.takePostponed(a, logs); len(wanted) > 0 {
			a, err = r.pass(ctx, func() error { return r.readEntries(ctx, wanted) })
		}
	}
	if err != nil {
		return nil, nil, err
	}
	if r.notes = a.notes; r.AllWorkloads {
		r.assembled = a
	}
	if len(a.Nodes) == 0 && len(a.Pools) == 0 && a.Operator == nil {
		if r.printed != "" {
			a.warnings = append(a.warnings, r.printed)
		}
		if err = ErrNothing; len(a.warnings) > 0 {
			err = fmt.Errorf("%w that could be read", ErrNothing)
		}
		return nil, fewWarnings(a.warnings), err
	}
	return a.Snapshot, fewWarnings(a.warnings), nil
}

// pass reads more files, and assembles all that has been read so far.
func (r *Reader) pass(ctx context.Context, walk func() error) (*assembly, error) {
	err := r.inParallel(walk)
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, err
	}
	merged, err := merge(r.holdings)
	if err != nil {
		return nil, err
	}
	return merged.assemble(), nil
}

// hold starts the account of a file.
func (r *Reader) hold(e entry) *holding {
	h := &holding{name: e.name, place: e.place}
	r.holdings = append(r.holdings, h)
	return h
}

// postpone puts off a file that may well not be needed. That it is there counts all the same.
func (r *Reader) postpone(e entry) {
	r.hold(e)
	e.reopens, e.place.wanted = false, true
	r.postponed = append(r.postponed, e)
}

// takePostponed returns those of the logs, or else of the old renders and the pods, that turn out to be needed.
func (r *Reader) takePostponed(a *assembly, logs bool) []entry {
	return pick.Where(r.postponed, func(e entry) bool {
		return (e.place.use == scan) == logs && !r.repeatsList(e.place) && (r.AllWorkloads && e.place.isWorkload() || a.needs.file(e.place))
	})
}

// repeatsList reports whether a file has one pod that a list has too.
func (r *Reader) repeatsList(at place) bool { return at.onePod && r.podLists.Has(at.podList()) }

// fewWarnings sorts the warnings, and keeps a flood of them short.
func fewWarnings(warnings []string) []string {
	const most = 50
	slices.Sort(warnings)
	if warnings = slices.Compact(warnings); len(warnings) > most {
		return append(warnings[:most], fmt.Sprintf("%d more files could not be read", len(warnings)-most))
	}
	return warnings
}
