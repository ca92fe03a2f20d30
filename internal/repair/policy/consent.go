package policy

import (
	"slices"
	"time"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/text"
)

// stormFloor is the number of stuck nodes that is never a storm, however small the pool.
const stormFloor = 3

func (j *Judge) hasPlan(c Case) Decision {
	switch {
	case c.Finding.Cause == v1alpha1.CauseRecovering:
		return wait(v1alpha1.ReasonRecovering, "%s", c.Finding.Summary)
	case c.Plan == nil:
		return handOver(v1alpha1.ReasonNoSafeAction, "%s", c.Finding.Advice)
	}
	return Decision{}
}

// pools returns the subject's pool, and every other that the plan's steps reach.
func (c Case) pools() []string {
	pools := []string{c.Finding.Pool}
	for _, step := range c.Plan.Steps {
		pools = append(pools, step.Pools...)
	}
	return slices.Compact(slices.Sorted(slices.Values(pools)))
}

// policies returns the policies of those pools. A plan needs the consent of them all.
func (j *Judge) policies(c Case) []*Policy {
	var policies []*Policy
	for _, pool := range c.pools() {
		if claim, covered := j.Coverage[pool]; covered && !slices.Contains(policies, claim.Policy) {
			policies = append(policies, claim.Policy)
		}
	}
	return policies
}

func (j *Judge) inForce(c Case) Decision {
	if _, covered := j.Coverage[c.Finding.Pool]; !covered {
		return wait(v1alpha1.ReasonNoPolicy, "No policy looks after pool %s any more.", c.Finding.Pool)
	}
	for _, pool := range c.pools() {
		if d := j.InForce(pool); !d.Go() && d.Reason != v1alpha1.ReasonNoPolicy {
			return d
		}
	}
	return Decision{}
}

// InForce decides whether anything at all may be changed for a pool.
func (j *Judge) InForce(pool string) Decision {
	switch claim, covered := j.Coverage[pool]; {
	case !covered:
		return wait(v1alpha1.ReasonNoPolicy, "No policy looks after pool %s any more.", pool)
	case claim.Conflict():
		return wait(v1alpha1.ReasonPolicyConflict, "The policies %s have an equal claim to pool %s, so it is only observed.", text.List(claim.Claimants), pool)
	case claim.Err != nil:
		return wait(v1alpha1.ReasonPolicyInvalid, "Policy %s is not valid: %v.", claim.Name, claim.Err)
	case claim.Observe:
		return wait(v1alpha1.ReasonObserveMode, "Policy %s only observes pool %s.", claim.Name, pool)
	case len(claim.PauseRequests) > 0:
		return wait(v1alpha1.ReasonPaused, "Policy %s is paused: %s.", claim.Name, text.List(claim.PauseRequests))
	}
	return Decision{}
}

func (j *Judge) permitted(c Case) Decision {
	if c.Repair.Rejected() {
		return handOver(v1alpha1.ReasonRejected, "The plan was rejected. Approve it to change that.")
	}
	for _, step := range c.Plan.Steps {
		for _, p := range j.policies(c) {
			switch instead := action.Of(step.Action).Instead; {
			case p.Permission(step.Action) != v1alpha1.PermissionNever:
			case instead != nil:
				return handOver(v1alpha1.ReasonActionNotAllowed, "%s", instead(step))
			default:
				return handOver(v1alpha1.ReasonActionNotAllowed, "Policy %s never allows %s. oc mcr diagnose shows the repair by hand.", p.Name, step.Action)
			}
		}
	}
	return Decision{}
}

func (j *Judge) approved(c Case) Decision {
	if c.Repair.Approved() {
		return Decision{}
	}
	for _, step := range c.Plan.Steps {
		for _, p := range j.policies(c) {
			if p.Permission(step.Action) != v1alpha1.PermissionAutomatic {
				return ask(v1alpha1.ReasonApprovalRequired, "Policy %s asks for approval of %s.", p.Name, step.Action)
			}
		}
	}
	for _, name := range c.pools() {
		disturbed := c.Plan.Disruptive && (name == c.Finding.Pool || slices.Contains(c.Plan.Rolls, name))
		if pool := j.Pools[name]; disturbed && pool != nil && pool.Paused {
			return ask(v1alpha1.ReasonPoolPaused, "Pool %s is paused, and the plan is disruptive.", name)
		}
		if _, covered := j.Coverage[name]; disturbed && !covered {
			return ask(v1alpha1.ReasonApprovalRequired, "The plan rolls pool %s, which no policy looks after.", name)
		}
	}
	if len(c.Plan.RolledBack) > 0 {
		return ask(v1alpha1.ReasonRollsBackNodes, "The config has been applied on %s, which would be rolled back.", text.Count(len(c.Plan.RolledBack), "node"))
	}
	return Decision{}
}

// calm asks when so much of a pool is stuck that the cause may be one that we do not see.
func (j *Judge) calm(c Case) Decision {
	pool := c.Finding.Pool
	threshold := max(share(j.Coverage[pool].StormThreshold, len(j.Members.Nodes(pool))), stormFloor)
	if c.Plan.Disruptive && j.stuck[pool] > threshold && !c.Repair.Approved() {
		return ask(v1alpha1.ReasonStorm, "More than %d nodes of pool %s are stuck, so disruptive repairs need approval.", threshold, pool)
	}
	return Decision{}
}

func (j *Judge) graceOver(c Case) Decision {
	if isStopgap(c.Plan.Steps[0]) {
		return Decision{}
	}
	grace := j.Coverage[c.Finding.Pool].GracePeriod
	if end := c.Repair.Status.PlannedAt.Add(grace); j.Now.Before(end) {
		return wait(v1alpha1.ReasonGracePeriod, "The MCO has until %s to get there first.", end.UTC().Format(time.RFC3339)).until(end)
	}
	return Decision{}
}

func (j *Judge) windowOpen(c Case) Decision {
	if !c.Plan.Disruptive || c.Repair.Spec.SkipMaintenanceWindow && c.Repair.Approved() {
		return Decision{}
	}
	for _, p := range j.policies(c) {
		if !p.Windows.Open(j.Now) {
			opens := p.Windows.NextOpening(j.Now)
			return wait(v1alpha1.ReasonMaintenanceWindow, "The plan is disruptive, and the next maintenance window of policy %s opens at %s.",
				p.Name, opens.UTC().Format(time.RFC3339)).until(opens)
		}
	}
	return Decision{}
}
