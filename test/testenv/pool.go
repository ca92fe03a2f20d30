package testenv

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"testing"
)

// Pool lends clean servers to tests, parallel ones too. A server is started only when all the
// running ones are lent out.
type Pool struct {
	opts  Options
	slots chan struct{}

	mu   sync.Mutex
	idle []*Env
}

// NewPool returns a pool of at most size servers. It starts none yet.
func NewPool(size int, opts Options) *Pool {
	return &Pool{opts: opts, slots: make(chan struct{}, max(size, 1))}
}

// Borrow waits for a clean server and lends it until the test ends. Cleanups that the test
// registers afterwards run before the server is reset.
func (p *Pool) Borrow(t testing.TB) *Env {
	t.Helper()
	p.slots <- struct{}{}
	t.Cleanup(func() { <-p.slots })
	env, err := p.take()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := p.giveBack(env); err != nil {
			t.Errorf("resetting the API server: %v", err)
		}
	})
	return env
}

// Run runs a package's tests, closes the pools, and returns the exit code for TestMain.
func Run(m *testing.M, pools ...*Pool) int {
	code := m.Run()
	if err := closeAll(pools); err != nil {
		fmt.Fprintln(os.Stderr, "stopping the API servers:", err)
		return max(code, 1)
	}
	return code
}

// Close stops the servers. Call it once every test has ended.
func (p *Pool) Close() error { return closeAll([]*Pool{p}) }

func closeAll(pools []*Pool) error {
	var servers []*Env
	for _, p := range pools {
		p.mu.Lock()
		servers, p.idle = append(servers, p.idle...), nil
		p.mu.Unlock()
	}
	errs := make([]error, len(servers))
	var stopping sync.WaitGroup
	for i, env := range servers {
		stopping.Go(func() { errs[i] = env.Stop() })
	}
	stopping.Wait()
	return errors.Join(errs...)
}

func (p *Pool) take() (*Env, error) {
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		defer p.mu.Unlock()
		env := p.idle[last]
		p.idle = p.idle[:last]
		return env, nil
	}
	p.mu.Unlock()
	return Start(p.opts)
}

func (p *Pool) giveBack(env *Env) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if err := env.Reset(ctx); err != nil {
		return errors.Join(err, env.Stop())
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, env)
	return nil
}
