package host_test

import (
	"context"
	"errors"
	"os"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/internal/agent"
)

func blocked(t *testing.T) *node {
	n := newNode(t).boot("").wants(osSpec{})
	n.write("/os/transaction", "kargs --append=key="+secret, 0o644)
	n.write("/proc/5/cgroup", "0::/system.slice/rpm-ostreed.service", 0o644)
	n.write("/proc/5/stat", "5 (rpm-ostree) S 1 5 5 0 -1 0 0 0 0 0 1 1 0 0 20", 0o644)
	n.write("/proc/5/io", "rchar: 1\nwchar: 1\n", 0o644)
	return n
}

func (n *node) clear(ctx context.Context, config string) agent.Result {
	return n.ClearOSTransaction(ctx, agent.Request{BootID: "boot-1", StepID: "step", Config: config, Watch: time.Millisecond})
}

func TestATransactionThatHangsIsCancelled(t *testing.T) {
	g, n := NewWithT(t), blocked(t)
	expectOutcome(t, n.clear(t.Context(), "rendered-1"), agent.Done, `cancelled the transaction "kargs"`)
	expectOutcome(t, n.clear(t.Context(), "rendered-1"), agent.NothingToDo, "no transaction")
	g.Expect(n.changes()).To(Equal("cancel"))
}

func TestATransactionIsLeftAlone(t *testing.T) {
	for name, c := range map[string]struct {
		spoil   func(*node)
		config  string
		outcome agent.Outcome
		message string
	}{
		"that moves on":         {func(n *node) { n.write("/os/after-status", "echo rebase >os/transaction", 0o644) }, "", agent.Refused, "moved on"},
		"that ends":             {func(n *node) { n.write("/os/after-status", "rm os/transaction", 0o644) }, "", agent.NothingToDo, "no transaction"},
		"whose work is hidden":  {func(n *node) { n.write("/proc/7/cgroup", "0::/system.slice/rpm-ostreed.service", 0o644) }, "", agent.Refused, "what rpm-ostreed does"},
		"with no process":       {func(n *node) { n.write("/proc/5/cgroup", "0::/init.scope", 0o644) }, "", agent.Refused, "no process of rpm-ostreed"},
		"in another boot":       {func(n *node) { n.write(bootIDFile, "boot-2", 0o644) }, "", agent.WrongBoot, "boot-2"},
		"before a forcefile":    {func(n *node) { n.write(forcefile, "", 0o644) }, "rendered-1", agent.Refused, "the plan does not state"},
		"before another update": {func(*node) {}, "rendered-2", agent.WrongConfig, "rendered-1"},
	} {
		t.Run(name, func(t *testing.T) {
			n := blocked(t)
			c.spoil(n)
			expectOutcome(t, n.clear(t.Context(), c.config), c.outcome, c.message)
			NewWithT(t).Expect(n.changes()).To(BeEmpty())
		})
	}
}

// The counters are a pipe at first, so that they can grow between the agent's two looks.
func TestATransactionThatWritesIsLeftAlone(t *testing.T) {
	n, result := blocked(t), make(chan agent.Result, 1)
	counters := n.path("/proc/5/io")
	n.must(errors.Join(os.Remove(counters), syscall.Mkfifo(counters, 0o600)))
	go func() { result <- n.clear(t.Context(), "") }()

	firstLook, err := os.OpenFile(counters, os.O_WRONLY, 0)
	n.must(errors.Join(err, os.Remove(counters)))
	n.write("/proc/5/io", "rchar: 1\nwchar: 2048000\n", 0o644)
	_, err = firstLook.WriteString("rchar: 1\nwchar: 0\n")
	n.must(errors.Join(err, firstLook.Close()))
	expectOutcome(t, <-result, agent.Refused, "wrote 2000 KiB")
	NewWithT(t).Expect(n.changes()).To(BeEmpty())
}

func TestAnAgentThatIsStoppedCancelsNothing(t *testing.T) {
	g, n := NewWithT(t), blocked(t)
	n.write("/os/after-status", ": >os/looked", 0o644)
	ctx, stop := context.WithCancel(t.Context())
	result := make(chan agent.Result, 1)
	go func() { result <- n.ClearOSTransaction(ctx, agent.Request{BootID: "boot-1", StepID: "step"}) }()
	g.Eventually(n.exists, time.Minute, time.Millisecond).WithArguments("/os/looked").Should(BeTrue())
	stop()
	expectOutcome(t, <-result, agent.Interrupted, "")
	g.Expect(n.changes()).To(BeEmpty())
}
