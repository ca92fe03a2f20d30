package daemon

import (
	"iter"

	"mcremediation.io/operator/test/sim/disk"
)

// job is a coroutine. It lets a sync be written in order, and still be paused or killed at any action or wait.
type job struct {
	// resume runs the job until it pauses or ends.
	resume func() (at stop, paused bool)
	kill   func()
	yield  func(stop) bool
}

// stop is why a job has paused: it is about to act, or the cluster gave an error, or with neither it waits.
type stop struct {
	action *disk.Action
	err    error
}

// killed unwinds a job, which must not get to handle that as an error.
type killed struct{}

func startJob(work func()) *job {
	j := &job{}
	j.resume, j.kill = iter.Pull(func(yield func(stop) bool) {
		defer func() {
			if cause := recover(); cause != nil && cause != (killed{}) {
				panic(cause)
			}
		}()
		j.yield = yield
		work()
	})
	return j
}

func (j *job) pause(at stop) {
	if !j.yield(at) {
		panic(killed{})
	}
}
