package faults_test

import (
	"io"
	"maps"
	"net/url"
	"slices"
	"sync"
	"time"
)

// laggard makes a cache stale, by holding back what a watch delivers. An outage cuts the watch.
type laggard struct {
	io.ReadCloser
	*injector
	closed func()
}

func (in *injector) watch(address *url.URL, body io.ReadCloser) laggard {
	query := address.Query()
	what := address.Path + query.Get("labelSelector") + query.Get("fieldSelector")
	count := func(change int) {
		in.mu.Lock()
		defer in.mu.Unlock()
		in.watches[what] += change
	}
	count(1)
	return laggard{body, in, sync.OnceFunc(func() { count(-1) })}
}

func (l laggard) Read(p []byte) (int, error) {
	n, err := l.ReadCloser.Read(p)
	if l.outage() {
		return 0, io.ErrUnexpectedEOF
	}
	l.holdBack()
	return n, err
}

func (l laggard) Close() error {
	l.closed()
	return l.ReadCloser.Close()
}

func (in *injector) holdBack() {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.steady || in.lag == 0 || in.random.IntN(4) > 0 {
		return
	}
	delay := time.Duration(in.random.Int64N(int64(in.lag)))
	in.held++
	in.mu.Unlock()
	<-time.After(delay)
	in.mu.Lock()
	in.held--
}

func (in *injector) setSteady(steady bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.steady = steady
}

// connected reports whether the operator lives, and all of its watches are open and up to date.
// It also returns how much has been injected so far.
func (in *injector) connected() (connected bool, injected int) {
	down := in.killed.Load() || in.outage()
	in.mu.Lock()
	defer in.mu.Unlock()
	return !down && in.held == 0 && !slices.Contains(slices.Collect(maps.Values(in.watches)), 0), len(in.injected)
}
