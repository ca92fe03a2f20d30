package local

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/repair/lease"
	"mcremediation.io/operator/internal/repair/policy"
)

// Proposal is what could be done about a finding.
type Proposal struct {
	Finding *diagnosis.Finding
	// Plan is nil if there is no safe action.
	Plan *v1alpha1.Plan
	// Circumstances are what a person accepts along with the plan.
	Circumstances []v1alpha1.Circumstance
	// Obstacle is what an approved plan would run into now.
	Obstacle policy.Decision
}

// covers reports whether a repair would do no more than the proposal showed.
func (p Proposal) covers(r *v1alpha1.MCRepair) bool {
	return equality.Semantic.DeepEqual(p.Plan, r.Status.Plan) && len(policy.Unshown(r.Status.Circumstances, p.Circumstances)) == 0
}

// Propose reads the cluster, and changes nothing. chosen finds in it the subjects that a person has named.
func (s *Repairer) Propose(ctx context.Context, chosen func(*cluster.Snapshot) ([]v1alpha1.Subject, error)) ([]Proposal, error) {
	if err := s.read(ctx); err != nil {
		return nil, err
	}
	named, err := chosen(s.Snapshot())
	if err != nil {
		return nil, err
	}
	situation := s.world.Situation
	situation.Leases.Turn = lease.Lease{} // Run asks for the turn, and says who has it
	judge := policy.NewJudge(situation)
	var proposals []Proposal
	mended := map[string]bool{}
	for i := range s.world.Findings {
		proposal := propose(judge, &s.world.Findings[i])
		if proposal.Plan != nil {
			s.leaveToOthers(&proposal, named, mended)
		}
		proposals = append(proposals, proposal)
	}
	return proposals, nil
}

// propose asks the gates as if the plan had been approved long ago.
func propose(judge *policy.Judge, f *diagnosis.Finding) Proposal {
	c := policy.Case{Finding: f, Plan: judge.Plan(f)}
	circumstances := judge.Circumstances(c)
	c.Repair = &v1alpha1.MCRepair{
		Spec:   v1alpha1.MCRepairSpec{ApprovedPlan: "any"},
		Status: v1alpha1.MCRepairStatus{PlanID: "any", PlannedAt: &metav1.Time{}, Circumstances: circumstances},
	}
	proposal := Proposal{Finding: f, Obstacle: judge.Start(c)}
	if c.Plan != nil && proposal.Obstacle.Phase != v1alpha1.PhaseNeedsHuman {
		proposal.Plan, proposal.Circumstances = &c.Plan.Plan, circumstances
	}
	return proposal
}

// leaveToOthers takes away a plan that the operator, or an earlier proposal, sees to. mended has those proposals' configs.
func (s *Repairer) leaveToOthers(p *Proposal, named []v1alpha1.Subject, mended map[string]bool) {
	step := p.Plan.Steps[0]
	var why string
	switch definition := action.Of(step.Action); {
	case s.BesideOperator && definition.Setting != nil && definition.OptionalRole == "":
		why = "This is left to the operator."
	case s.BesideOperator && definition.Setting != nil && !slices.Contains(named, p.Finding.Subject):
		why = "This is left to the operator, whose policy may forbid it, unless you name " + p.Finding.Subject.String() + " in the command."
	case definition.MendsCluster && mended[step.Config]:
		why = "Restoring the config from another node mends this one too."
	case definition.MendsCluster:
		mended[step.Config] = p.Obstacle.Go()
	}
	if why != "" {
		*p = Proposal{Finding: p.Finding, Obstacle: policy.Decision{Phase: v1alpha1.PhasePending, Message: why}}
	}
}
