// Package local runs repairs from a user's machine. It is the operator's engine under the same invariants,
// with the repairs held in memory and a person in place of the policy.
package local

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/uuid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/repair"
	"mcremediation.io/operator/internal/repair/execute"
	"mcremediation.io/operator/internal/repair/lease"
	"mcremediation.io/operator/internal/repair/policy"
	"mcremediation.io/operator/internal/source/live"
)

const (
	pollInterval = time.Second
	// maxOutage outlasts the reboot of a single node, which takes its API server with it.
	maxOutage = 30 * time.Minute
)

// Repairer is one use of oc mcr repair.
type Repairer struct {
	client  client.Client
	reader  *live.Reader
	engine  *repair.Engine
	policy  *policy.Policy
	world   *repair.World
	repairs []*v1alpha1.MCRepair
	// prepared is true once the agent's namespace may exist.
	prepared bool

	// BesideOperator allows a running operator, and so only the step that it never takes itself.
	BesideOperator bool
}

// Proposal is what could be done about a finding.
type Proposal struct {
	Finding *diagnosis.Finding
	// Plan is nil if there is no safe action.
	Plan *v1alpha1.Plan
	// Obstacle is what an approved plan would run into now.
	Obstacle policy.Decision
}

// New returns a repairer. changed is told of each repair's progress, and may be called concurrently.
func New(c client.Client, reader *live.Reader, agentImage string, changed func(before, after *v1alpha1.MCRepair)) *Repairer {
	id := rand.String(5)
	agents := execute.Agents{Client: c, Namespace: "mcremediation-repair-" + id, Image: agentImage}
	p := policy.Read(&v1alpha1.MCRemediation{ObjectMeta: metav1.ObjectMeta{Name: "oc mcr repair"}})
	p.GracePeriod = 0
	actions := execute.NewSet(c, agents).WithRestoreRenderedConfig(agents)
	for name := range actions {
		p.Permissions[name] = v1alpha1.PermissionApprove
	}
	return &Repairer{client: c, reader: reader, policy: p, engine: &repair.Engine{
		Store: memory{}, Actions: actions, Agents: agents, Timeouts: repair.DefaultTimeouts, Changed: changed,
		Keeper: lease.Keeper{Client: c, Holder: lease.CLIHolder + "-" + id},
	}}
}

// memory is the store for repairs that live only in the Repairer.
type memory struct{}

func (memory) Create(_ context.Context, r *v1alpha1.MCRepair) error {
	r.UID, r.CreationTimestamp = uuid.NewUUID(), metav1.Now()
	return nil
}
func (memory) SaveStatus(context.Context, *v1alpha1.MCRepair) error { return nil }
func (memory) Delete(context.Context, *v1alpha1.MCRepair) error     { return nil }

func (s *Repairer) read(ctx context.Context) error {
	known := &repair.World{}
	if s.world != nil {
		known = s.world
	}
	snapshot, err := s.reader.Refresh(ctx, known.Snapshot)
	if err != nil {
		return err
	}
	world, err := s.engine.NewWorld(ctx, snapshot, s.client)
	if err != nil {
		return err
	}
	world.Coverage, world.Repairs, world.Fresh = policy.Cover([]*policy.Policy{s.policy}, snapshot.Pools), s.repairs, true
	s.world = world
	return nil
}

// Propose reads the cluster, and changes nothing.
func (s *Repairer) Propose(ctx context.Context) ([]Proposal, error) {
	if err := s.read(ctx); err != nil {
		return nil, err
	}
	judge := policy.NewJudge(s.world.Situation)
	approved := &v1alpha1.MCRepair{
		Spec: v1alpha1.MCRepairSpec{ApprovedPlan: "any"}, Status: v1alpha1.MCRepairStatus{PlanID: "any", PlannedAt: &metav1.Time{}},
	}
	var proposals []Proposal
	restored := map[string]bool{}
	for i := range s.world.Findings {
		f := &s.world.Findings[i]
		made := judge.Plan(f)
		proposal := Proposal{Finding: f, Obstacle: judge.Start(policy.Case{Repair: approved, Finding: f, Plan: made})}
		restores := made != nil && made.Steps[0].Action == v1alpha1.ActionRestoreRenderedConfig
		switch {
		case made == nil || proposal.Obstacle.Phase == v1alpha1.PhaseNeedsHuman:
		case restores && restored[made.Steps[0].Config]:
			proposal.Obstacle = policy.Decision{Phase: v1alpha1.PhasePending, Message: "Restoring the config from another node mends this one too."}
		case restores || !s.BesideOperator:
			proposal.Plan, restored[made.Steps[0].Config] = &made.Plan, restores && proposal.Obstacle.Go()
		default:
			proposal.Obstacle = policy.Decision{Phase: v1alpha1.PhasePending, Message: "This is left to the operator."}
		}
		proposals = append(proposals, proposal)
	}
	return proposals, nil
}

// HasNode reports whether the cluster had the node when it was last read.
func (s *Repairer) HasNode(name string) bool { return s.world.Nodes[name] != nil }

// HasPool is HasNode for a pool.
func (s *Repairer) HasPool(name string) bool { return s.world.Pools[name] != nil }

// ErrOperatorRunning is the refusal to work beside an operator, which could be disrupting other nodes.
var ErrOperatorRunning = errors.New("an operator is running")

// CheckAlone returns ErrOperatorRunning while an operator holds its leader Lease.
func (s *Repairer) CheckAlone(ctx context.Context) error {
	namespace, err := lease.Leader(ctx, s.client, s.reader.Clock.Now())
	if namespace == "" || s.BesideOperator {
		return err
	}
	return fmt.Errorf("%w in namespace %s, and holds the leader Lease: use oc mcr status and oc mcr approve", ErrOperatorRunning, namespace)
}

// Run carries out the plans, for as long as any can get on. A plan that changes meanwhile is not started.
func (s *Repairer) Run(ctx context.Context, proposals []Proposal) error {
	approved := map[v1alpha1.Subject]*v1alpha1.Plan{}
	for _, proposal := range proposals {
		approved[proposal.Finding.Subject] = proposal.Plan
	}
	if err := s.prepare(ctx, proposals); err != nil {
		return err
	}
	s.engine.Scope = func(subject v1alpha1.Subject) bool { return approved[subject] != nil }
	for lastSuccess := time.Now(); ; {
		busy, err := s.pass(ctx, approved)
		switch {
		case err == nil && !busy:
			s.repairs = slices.DeleteFunc(s.repairs, func(r *v1alpha1.MCRepair) bool { return r.Status.StartedAt == nil })
			return nil
		case err == nil:
			lastSuccess = time.Now()
		case errors.Is(err, ErrOperatorRunning) || execute.AsFailure(err) != nil || time.Since(lastSuccess) > maxOutage:
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

// pass reports whether another would get any further.
func (s *Repairer) pass(ctx context.Context, approved map[v1alpha1.Subject]*v1alpha1.Plan) (busy bool, err error) {
	if err := errors.Join(s.CheckAlone(ctx), s.read(ctx)); err != nil {
		return false, err
	}
	_, err = s.engine.Pass(ctx, s.world)
	s.repairs = s.world.Repairs
	for _, r := range s.repairs {
		subject := r.Status.Finding.Subject
		if plan := approved[subject]; plan != nil && r.Status.StartedAt == nil && equality.Semantic.DeepEqual(plan, r.Status.Plan) {
			r.Spec.ApprovedPlan, busy = r.Status.PlanID, true
			delete(approved, subject) // an approval is for one repair
		}
		busy = busy || r.Status.Phase.InProgress()
	}
	// The MCO often takes the next node as soon as one is repaired, and a plan that waits for that can go on afterwards.
	judge := policy.NewJudge(s.world.Situation)
	for _, n := range s.world.Nodes {
		busy = busy || judge.Updating(n) && judge.Finding(policy.NodeSubject(n.Name)) == nil && slices.ContainsFunc(s.repairs, waitsForRoom)
	}
	return busy, err
}

func waitsForRoom(r *v1alpha1.MCRepair) bool {
	return r.Approved() && (r.Status.Reason == v1alpha1.ReasonPoolBudget || r.Status.Reason == v1alpha1.ReasonControlPlane)
}

// Close stops any agent, and removes what the repairer has put on the cluster. The Lease of a node that
// is still being disrupted stays until it expires.
func (s *Repairer) Close(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	var errs []error
	if s.engine.Scope != nil {
		s.repairs, s.engine.Scope = nil, func(v1alpha1.Subject) bool { return false }
		if err := s.read(ctx); err != nil {
			errs = append(errs, err)
		} else {
			_, err = s.engine.Pass(ctx, s.world)
			errs = append(errs, err)
		}
	}
	return errors.Join(append(errs, s.removeNamespace(ctx))...)
}
