package rig

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/onsi/gomega"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/rest"

	"mcremediation.io/operator/internal/cli"
	"mcremediation.io/operator/test/testenv"
)

// Command is one run of oc mcr.
type Command struct {
	// User is its name in the API server's record. Each run has another.
	User           string
	Stdout, Stderr Buffer
	// Interrupt is Ctrl-C.
	Interrupt func()

	code  int
	ended chan struct{}
}

// Ended reports whether the command has exited.
func (c *Command) Ended() bool {
	select {
	case <-c.ended:
		return true
	default:
		return false
	}
}

// Wait returns the command's exit code, once it has one.
func (c *Command) Wait() int {
	<-c.ended
	return c.code
}

// Kubeconfig returns the path of the administrator's kubeconfig.
func (r *Rig) Kubeconfig() string { return r.kubeconfig(r.Config) }

func (r *Rig) kubeconfig(config *rest.Config) string {
	path := filepath.Join(r.T.TempDir(), "kubeconfig")
	r.Must(testenv.WriteKubeconfig(config, path))
	return path
}

// StartCLI runs oc mcr in the background, as an administrator. What it does is checked against the invariants.
func (r *Rig) StartCLI(stdin string, args ...string) *Command {
	r.T.Helper()
	ctx, cancel := context.WithTimeout(r.T.Context(), 2*time.Minute)
	c := &Command{User: r.witness.newCLIUser(), Interrupt: cancel, ended: make(chan struct{})}
	config, err := r.PersonConfig(c.User)
	r.Must(err)
	args = append([]string{"--kubeconfig", r.kubeconfig(config)}, args...)
	go func() {
		defer close(c.ended)
		defer cancel()
		c.code = cli.Run(ctx, args, genericiooptions.IOStreams{In: strings.NewReader(stdin), Out: &c.Stdout, ErrOut: &c.Stderr})
	}()
	r.T.Cleanup(func() { c.Wait() })
	return c
}

// CLI runs oc mcr as an administrator, expects an exit code, and returns standard output and standard error.
func (r *Rig) CLI(code int, stdin string, args ...string) (stdout, stderr string) {
	r.T.Helper()
	c := r.StartCLI(stdin, args...)
	r.Expect(c.Wait()).To(gomega.Equal(code), "the exit code of %v, which printed:\n%s%s", args, &c.Stdout, &c.Stderr)
	return c.Stdout.String(), c.Stderr.String()
}
