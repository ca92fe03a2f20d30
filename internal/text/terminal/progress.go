package terminal

import (
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	// progressInterval is also how long work may take before any progress is shown.
	progressInterval = 500 * time.Millisecond
	clearLine        = "\r\x1b[K"
)

// Progress keeps the line that describe returns up to date on w, if w is a terminal, until stop is called.
// describe is called from another goroutine.
func Progress(w io.Writer, describe func() string) (stop func()) {
	if !understandsEscapes(w) {
		return func() {}
	}
	ticker := time.NewTicker(progressInterval)
	done := make(chan struct{})
	var showing sync.WaitGroup
	showing.Go(func() { showProgress(w, describe, ticker.C, done) })
	return func() {
		ticker.Stop()
		close(done)
		showing.Wait()
	}
}

func showProgress(w io.Writer, describe func() string, ticks <-chan time.Time, done <-chan struct{}) {
	for shown := false; ; shown = true {
		select {
		case <-ticks:
			fmt.Fprint(w, clearLine, describe())
		case <-done:
			if shown {
				fmt.Fprint(w, clearLine)
			}
			return
		}
	}
}
