package policy_test

import (
	"math/rand/v2"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/repair/plan"
	"mcremediation.io/operator/internal/repair/policy"
)

// underWay gives the case a repair whose first step has been applied, and has not ended.
func underWay(judge *policy.Judge, c policy.Case) {
	at := &metav1.Time{Time: now}
	c.Repair.Name, c.Repair.Status.Finding, c.Repair.Status.Plan = "under-way", c.Finding.Finding, &c.Plan.Plan
	c.Repair.Status.Phase, c.Repair.Status.StartedAt = v1alpha1.PhaseRunning, at
	c.Repair.Status.Steps = []v1alpha1.StepStatus{{Step: c.Plan.Steps[0], AppliedAt: at}}
	judge.Note(c.Repair)
}

func TestAStepUnderWayIsJudgedAsIfItHadNotBegun(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		f := drawFacts(random)
		f.inGrace = false
		judge := policy.NewJudge(f.situation())
		c := f.caseFor(judge)
		underWay(judge, c)
		if hold, next := judge.Hold(c), judge.Continue(c); hold.Go() != f.allowed() || next.Go() != f.allowed() {
			t.Fatalf("%+v gives %+v while holding, and %+v before a write", f, hold, next)
		}
	}
}

func TestAnActionWithNoRowMeetsEveryGate(t *testing.T) {
	const undeclared = "Undeclared"
	random := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		f := drawFacts(random)
		s := f.situation()
		s.Findings[0].Steps[0].Action = undeclared
		judge := policy.NewJudge(s)
		if d := judge.Start(f.caseFor(judge)); d.Go() {
			t.Fatalf("%+v allows an action that no policy names", f)
		}
		permissions := s.Coverage[s.Findings[0].Pool].Permissions
		permissions[undeclared] = permissions[v1alpha1.ActionForceReapply]
		if d := judge.Start(f.caseFor(judge)); d.Go() != f.allowed() {
			t.Fatalf("%+v gives %+v, unlike a forced reboot", f, d)
		}
	}
}

func TestARepairThatIsHalfDoneMayOutlastItsWindow(t *testing.T) {
	g, f := NewWithT(t), facts{closedWindow: true}
	judge := policy.NewJudge(f.situation())
	c := f.caseFor(judge)
	underWay(judge, c)
	g.Expect(judge.Continue(c).Reason).To(Equal(v1alpha1.ReasonMaintenanceWindow))
	c.Repair.Status.Steps[0].FinishedAt = &metav1.Time{Time: now}
	g.Expect(judge.Continue(c)).To(BeZero())
}

func TestAStepThatThePlanLacksIsRefusedWhateverThePolicy(t *testing.T) {
	f := facts{approved: true}
	judge := policy.NewJudge(f.situation())
	c := f.caseFor(judge)
	underWay(judge, c)
	c.Repair.Status.Plan = &v1alpha1.Plan{Disruptive: true, Steps: []v1alpha1.Step{{Action: v1alpha1.ActionRestoreFiles, Node: "n0"}}}
	NewWithT(t).Expect(judge.Continue(c).Reason).To(Equal(v1alpha1.ReasonNotPlanned))
}

func TestRejectionForOnePoolHoldsForAnotherThatWouldTakeTheSameStep(t *testing.T) {
	g, s := NewWithT(t), facts{}.situation()
	subject := func(pool string) v1alpha1.Subject { return v1alpha1.Subject{Kind: v1alpha1.SubjectPool, Name: pool} }
	decide := func() policy.Decision {
		return policy.NewJudge(s).Start(policy.Case{
			Repair:  &v1alpha1.MCRepair{Status: v1alpha1.MCRepairStatus{PlannedAt: &metav1.Time{Time: now.Add(-time.Hour)}}},
			Finding: &diagnosis.Finding{Finding: v1alpha1.Finding{Subject: subject("worker"), Pool: "worker", Cause: v1alpha1.CauseFIPSDropped}},
			Plan:    &plan.Plan{Plan: v1alpha1.Plan{Steps: []v1alpha1.Step{{Action: v1alpha1.ActionCreateFIPSConfig, Pools: []string{"infra", "worker"}}}}},
		})
	}
	g.Expect(decide()).To(BeZero())
	s.Remembered = policy.Precedents{subject("infra"): {Rejected: []v1alpha1.Cause{v1alpha1.CauseFIPSDropped}}}
	g.Expect(decide().Reason).To(Equal(v1alpha1.ReasonRejected))
}

func TestUndoNeedsEveryPoolThatItReachesNotToBeOnlyObserved(t *testing.T) {
	r := &v1alpha1.MCRepair{Status: v1alpha1.MCRepairStatus{
		Finding: v1alpha1.Finding{Pool: "uncovered"}, Steps: []v1alpha1.StepStatus{{Step: v1alpha1.Step{Pools: []string{"worker"}}}},
	}}
	for f, want := range map[facts]v1alpha1.Reason{{}: "", {paused: true}: "", {observe: true}: v1alpha1.ReasonObserveMode} {
		NewWithT(t).Expect(policy.NewJudge(f.situation()).MayUndo(r).Reason).To(Equal(want))
	}
}
