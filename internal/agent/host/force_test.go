package host_test

import (
	"context"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/onsi/gomega"

	"mcremediation.io/operator/internal/agent"
)

const (
	forcefile = "/run/machine-config-daemon-force"
	marks     = stateDir + "/forced/"
)

// startForce begins a step, and returns once it is waiting for the daemon.
func (n *node) startForce(ctx context.Context, stepID string) <-chan agent.Result {
	n.t.Helper()
	result := make(chan agent.Result, 1)
	go func() { result <- n.ForceReapply(ctx, agent.Request{BootID: "boot-1", StepID: stepID}) }()
	gomega.NewWithT(n.t).Eventually(func() bool {
		return n.exists(marks+stepID+".json") && !n.exists("/run/.mcremediation-force-"+stepID)
	}, time.Minute, time.Millisecond).Should(gomega.BeTrue())
	return result
}

// forceUnanswered runs a step that no daemon answers.
func (n *node) forceUnanswered(bootID, stepID string) agent.Result {
	ctx, cancel := context.WithTimeout(n.t.Context(), 100*time.Millisecond)
	defer cancel()
	return n.ForceReapply(ctx, agent.Request{BootID: bootID, StepID: stepID})
}

// killedAfterMarking leaves the mark of a step that never ended.
func (n *node) killedAfterMarking(stepID string) {
	n.write(marks+stepID+".json", `{"version":1,"bootID":"boot-1"}`, 0o600)
}

func expectRepeated(t *testing.T, got agent.Result, outcome agent.Outcome) {
	t.Helper()
	if got.Outcome != outcome || !got.Repeated {
		t.Fatalf("got %+v, want a repeated %s", got, outcome)
	}
}

func TestAStepForcesOnlyOnce(t *testing.T) {
	n := newNode(t)
	result := n.startForce(t.Context(), "step")
	n.must(os.Remove(n.path(forcefile)))
	expectOutcome(t, <-result, agent.Done, "took the forcefile")

	expectRepeated(t, n.forceUnanswered("boot-1", "step"), agent.Done)
	n.write(bootIDFile, "boot-2", 0o644)
	expectRepeated(t, n.forceUnanswered("boot-1", "step"), agent.Done)
	expectRepeated(t, n.forceUnanswered("boot-2", "step"), agent.Done)
	n.expectTree("/run", tree{})
}

func TestForceRefusesAnotherBoot(t *testing.T) {
	n := newNode(t)
	expectOutcome(t, n.forceUnanswered("boot-0", "step"), agent.WrongBoot, "boot-0")
	n.expectTree("/run", tree{})
	if n.exists(stateDir) {
		t.Error("a refusal left state on the host")
	}
}

func TestForceRefusesADiskThatHasMovedOn(t *testing.T) {
	const current = "/etc/machine-config-daemon/currentconfig"
	n := newNode(t)
	force := func(stepID string) agent.Result {
		ctx, cancel := context.WithTimeout(t.Context(), 0)
		defer cancel()
		return n.ForceReapply(ctx, agent.Request{BootID: "boot-1", StepID: stepID, Config: "rendered-old"})
	}
	n.write(current, `{"metadata":{"name":"rendered-new"}}`, 0o644)
	expectOutcome(t, force("moved"), agent.WrongConfig, "rendered-new")
	// These get past the check, and as far as their deadline.
	for stepID, config := range map[string]string{"same": `{"metadata":{"name":"rendered-old"}}`, "damaged": "{"} {
		n.write(current, config, 0o644)
		expectOutcome(t, force(stepID), agent.Failed, "deadline exceeded")
	}
}

func TestForceNeedsItsMark(t *testing.T) {
	n := newNode(t)
	n.write(marks+"step.json", "{", 0o600)
	expectOutcome(t, n.forceUnanswered("boot-1", "step"), agent.Failed, "has run before")
	n.link(stateDir, "/nowhere")
	expectOutcome(t, n.forceUnanswered("boot-1", "step"), agent.Failed, "marking the step")
	if n.exists(forcefile) {
		t.Error("forced without a mark")
	}
}

func TestAForcefileThatIsNotTakenIsRemoved(t *testing.T) {
	n := newNode(t)
	expectOutcome(t, n.forceUnanswered("boot-1", "late"), agent.NotTaken, "removed")
	n.expectTree("/run", tree{})
	expectRepeated(t, n.forceUnanswered("boot-1", "late"), agent.NotTaken)

	ctx, stop := context.WithCancel(t.Context())
	result := n.startForce(ctx, "stopped")
	stop()
	expectOutcome(t, <-result, agent.Interrupted, "removed")
	n.expectTree("/run", tree{})
}

func TestTheResultSaysWhoWonTheRaceForTheForcefile(t *testing.T) {
	n := newNode(t)
	for i := range 50 {
		ctx, stop := context.WithCancel(t.Context())
		result := n.startForce(ctx, fmt.Sprint(i))
		stop()
		for range i * 4 {
			n.exists(forcefile) // spreads the daemon's move over the agent's
		}
		want := agent.Interrupted
		if os.Remove(n.path(forcefile)) == nil {
			want = agent.Done
		}
		expectOutcome(t, <-result, want, "")
		n.expectTree("/run", tree{})
	}
}

func TestSomebodyElsesForcefileServesButIsNeverRemoved(t *testing.T) {
	n := newNode(t)
	n.write(forcefile, "", 0o644)
	expectOutcome(t, n.forceUnanswered("boot-1", "first"), agent.NotTaken, "somebody else")
	n.expectTree("/run", tree{forcefile: "644 "})

	result := n.startForce(t.Context(), "second")
	n.must(os.Remove(n.path(forcefile)))
	expectOutcome(t, <-result, agent.Done, "")
	n.expectTree("/run", tree{})
}

func TestForceAfterAKill(t *testing.T) {
	const ours = "600 mcremediation.io step killed\n"
	for name, tc := range map[string]struct {
		disk tree
		want agent.Outcome
	}{
		"before the forcefile was placed": {tree{"/run/.mcremediation-force-killed": ours}, agent.Interrupted},
		"with the forcefile in place":     {tree{forcefile: ours}, agent.NotTaken},
		"and the daemon took it":          {nil, agent.Done},
		"and a reboot":                    {tree{bootIDFile: "644 boot-2"}, agent.WrongBoot},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := newNode(t)
			n.killedAfterMarking("killed")
			n.plant(tc.disk)
			expectRepeated(t, n.forceUnanswered("boot-1", "killed"), tc.want)
			n.expectTree("/run", tree{})
		})
	}
	t.Run("by another step", func(t *testing.T) {
		n := newNode(t)
		n.killedAfterMarking("killed")
		n.plant(tree{forcefile: ours})
		expectOutcome(t, n.forceUnanswered("boot-1", "next"), agent.NotTaken, "removed")
		n.expectTree("/run", tree{})
		expectRepeated(t, n.forceUnanswered("boot-1", "killed"), agent.Interrupted)
	})
}

func TestOneAgentAtATime(t *testing.T) {
	n := newNode(t)
	result := n.startForce(t.Context(), "first")
	expectOutcome(t, n.forceUnanswered("boot-1", "second"), agent.Failed, "another agent")
	n.must(os.Remove(n.path(forcefile)))
	expectOutcome(t, <-result, agent.Done, "")
}

func TestWithdrawForce(t *testing.T) {
	for name, tc := range map[string]struct {
		marked     bool
		disk, left tree
		want       agent.Outcome
		// rerun is what the step's own agent reports if it runs afterwards.
		rerun agent.Outcome
	}{
		"left by a kill":              {true, tree{forcefile: "600 mcremediation.io step killed\n"}, tree{}, agent.Done, agent.Interrupted},
		"of an earlier step":          {false, tree{forcefile: "600 mcremediation.io step other\n"}, tree{}, agent.Done, agent.Interrupted},
		"taken by the daemon":         {true, nil, tree{}, agent.TooLate, agent.Done},
		"killed before it was placed": {true, tree{"/run/.mcremediation-force-killed": "600 "}, tree{}, agent.NothingToDo, agent.Interrupted},
		"never made":                  {false, nil, tree{}, agent.NothingToDo, agent.Interrupted},
		"somebody else's":             {false, tree{forcefile: "644 "}, tree{forcefile: "644 "}, agent.NothingToDo, agent.Interrupted},
	} {
		t.Run(name, func(t *testing.T) {
			n := newNode(t)
			if tc.marked {
				n.killedAfterMarking("killed")
			}
			n.plant(tc.disk)
			expectOutcome(t, n.WithdrawForce(t.Context(), agent.Request{BootID: "boot-1", StepID: "killed"}), tc.want, "")
			if n.exists(forcefile) != (len(tc.left) > 0) {
				t.Errorf("got %v, want %v", n.tree("/run"), tc.left)
			}
			expectRepeated(t, n.forceUnanswered("boot-1", "killed"), tc.rerun)
			n.expectTree("/run", tc.left)
		})
	}
}
