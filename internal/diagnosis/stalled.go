package diagnosis

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/fault"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/internal/text"
)

// How long things may take. docs/causes.md gives the same figures.
const (
	// progressLimit outlasts the hour that the daemon waits for a drain.
	progressLimit, progressLimitText = 90 * time.Minute, "90 minutes"
	// loopLimit outlasts an update that takes as long as it can at each of its stages.
	loopLimit, loopLimitText = 3 * time.Hour, "3 hours"
	// rebootLimit outlasts the reboot of a large physical server.
	rebootLimit, rebootLimitText = 45 * time.Minute, "45 minutes"
	// pauseLimit outlasts a planned, staged rollout.
	pauseLimit, pauseLimitText = 24 * time.Hour, "24 hours"
	// reportLimit outlasts a try of the daemon's that was under way, and its pause before the next.
	reportLimit, reportLimitText = 10 * time.Minute, "10 minutes"
	// holdupLimit is how long a cordon may keep a pool's update from going on.
	holdupLimit = rebootLimit
	// operatorLimit outlasts the errors that the MCO's operator passes through in an upgrade.
	operatorLimit = 20 * time.Minute
	// renderLimit outlasts a move of the controller to another node, and frozenLimit a generator's passing failure.
	renderLimit, frozenLimit = 10 * time.Minute, 3 * time.Minute
	// pinLimit outlasts a few tries at pulling a pinned image.
	pinLimit = 10 * time.Minute
	// renderDelay outlasts the five seconds that the MCO waits before it renders.
	renderDelay = 30 * time.Second
	// conditionLag is how long a pool's Degraded condition may outlive what it sums up.
	conditionLag = 5 * time.Minute
)

// older is false for an unknown time.
func (v *view) older(at time.Time, limit time.Duration) bool {
	return !at.IsZero() && v.Now.Sub(at) > limit
}

// within is false for an unknown time too.
func (v *view) within(at time.Time, limit time.Duration) bool {
	return !at.IsZero() && !v.older(at, limit)
}

// passing reports whether a fault is too new to report. A dump that does not tell the time cannot show that, and says so.
func (v *view) passing(at time.Time, limit time.Duration, fault string, args ...any) bool {
	if v.within(at, limit) && v.Undated {
		v.cannotJudge("How long "+fault+": the dump does not tell when it was taken. Collect it with nodes that are Ready, or use a must-gather.", args...)
	}
	return v.within(at, limit)
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// rolloutBegan is zero if the pool is not updating.
func (p *pool) rolloutBegan() time.Time {
	updating := p.Conditions[mco.ConditionUpdating]
	switch {
	case !updating.True:
		return time.Time{}
	case p.TargetConfig == nil:
		return updating.Since
	}
	began := latest(updating.Since, p.TargetConfig.Created)
	if _, build := currentBuild(p); build != nil {
		return latest(began, build.Changed) // in image mode the nodes wait for it
	}
	return began
}

// stalled reports whether a node that has work to do is known to have done none for too long.
func (p *pool) stalled(n *cluster.Node) bool {
	if dated := latest(n.Reported, n.Assigned, n.CordonedSince); !dated.IsZero() {
		// A mended pool or a restored config is progress too, which the node has had no time to act on.
		for _, name := range []string{n.CurrentConfig, n.DesiredConfig} {
			if c := p.Configs[name]; c != nil {
				dated = latest(dated, c.Created)
			}
		}
		return p.older(latest(dated, n.ReadySince), progressLimit)
	}
	// The node does not tell when its turn came, so allow the limit for every turn before it too.
	done := len(pick.Where(p.Members, func(other *cluster.Node) bool {
		return other.DoneOn(p.Target.Name) || other.DoneOn(other.CurrentConfig) && other.CurrentConfig != p.Completed.Name
	}))
	turns := time.Duration(done/p.maxUnavailable() + 1)
	return p.older(p.rolloutBegan(), turns*progressLimit) && (n.ReadySince.IsZero() || p.older(n.ReadySince, progressLimit))
}

func updating(n *cluster.Node) bool { return n.UpdatePending() || n.State == cluster.StateWorking }

// poolTrouble finds what is wrong with a pool whose config is sound. explained says that its nodes have findings.
func (p *pool) poolTrouble(explained bool) *Finding {
	behind := pick.Where(p.Members, p.behind)
	if updated := p.Conditions[mco.ConditionUpdated]; p.Paused && !updated.True && p.older(updated.Since, pauseLimit) &&
		(len(behind) > 0 || len(p.Members) == 0 && p.Target.Name != p.Completed.Name) {
		f := found(v1alpha1.CauseStalled, "The pool is paused, and has had an update pending for over %s.", pauseLimitText).
			advise("Unpause it, unless %s still needs the pause. A paused pool holds up upgrades.", cmp.Or(p.PausedBy, "whoever paused it"))
		f.Nodes = cluster.NodeNames(behind)
		return f.began(updated.Since)
	}
	if f := p.otherDegradation(explained); f != nil || explained {
		return f
	}
	return standstill(p)
}

// otherDegradation makes sure that no degraded pool goes unreported.
func (p *pool) otherDegradation(explained bool) *Finding {
	var changed time.Time
	for _, name := range slices.Sorted(maps.Keys(p.Conditions)) {
		condition := p.Conditions[name]
		changed = latest(changed, condition.Since)
		known := slices.Contains([]string{mco.ConditionDegraded, mco.ConditionNodeDegraded, mco.ConditionRenderDegraded}, name)
		if condition.True && (name == mco.ConditionImageBuildDegraded || name == mco.ConditionPinnedImagesDegraded) {
			return nil // their own rules have found that it may be passing
		}
		if condition.True && !known && strings.HasSuffix(name, mco.ConditionDegraded) {
			return found(v1alpha1.CauseUnknown, "The pool is %s: %s", mco.Sanitize(name, fault.MaxPath), mco.Excerpt(condition.Message)).
				citeCondition(string(v1alpha1.SubjectPool), p.Name, mco.Sanitize(name, fault.MaxPath), condition).began(condition.Since)
		}
	}
	degraded := p.Conditions[mco.ConditionDegraded]
	if !degraded.True && !p.Live {
		degraded = p.Conditions[mco.ConditionNodeDegraded] // an excerpt may have only this
	}
	if explained || !degraded.True || p.renderDegraded() {
		return nil
	}
	for _, n := range p.Members {
		changed = latest(changed, n.Reported)
	}
	ownMessage := degraded.Message != "" && !strings.HasPrefix(degraded.Message, "Node ")
	if !ownMessage && !p.older(changed, conditionLag) && (p.Live || len(p.Members) > 0) {
		return nil
	}
	return found(v1alpha1.CauseUnknown, "%s", text.Sentences("The pool is Degraded, and none of its nodes says why.", mco.Excerpt(degraded.Message))).
		citeCondition(string(v1alpha1.SubjectPool), p.Name, mco.ConditionDegraded, degraded).advise(controllerLogAdvice).began(degraded.Since)
}
