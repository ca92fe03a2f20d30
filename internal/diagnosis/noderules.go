package diagnosis

import (
	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

// The rules for a node. docs/causes.md gives the same order.
var (
	nodeRules = chain{
		nodeObjectMissing,
		poolHasNoTarget,
		currentConfigMissing,
		parkedByUs,
		byReportedState,
	}
	// errorRules are for a node that is Degraded or Unreconcilable. The last one always fits.
	errorRules = chain{
		repairedSinceItsError,
		drainTimedOut,
		bootstrapDiffers,
		updatingPastItsError,
		hostCannotApply,
		validationFailed,
		failedOnImage,
		lostExtension,
		wantsAbandonedConfig,
		osNotUpdated,
		otherConfigMissing,
		kernelDisagreesOnFIPS,
		failedOnEarlierConfig,
		errorNotUnderstood,
	}
	// silentRules are for a node that reports no error.
	silentRules = chain{
		notReadyOnAbandonedConfig,
		retargetedWhileNotReady,
		downInUpdate,
		drainHeldByBudget,
		noProgress,
		keepsRebooting,
		doneWithLeftovers,
		leftCordoned,
		downOutsideUpdate,
		notReadyForWhoKnowsHowLong,
	}
)

func nodeObjectMissing(in input) *Finding {
	if in.node.ReportedBy == "" {
		return nil
	}
	in.pool.cannotJudge("The nodes of pool %s: only the pool's message about them is there.", in.pool.Name)
	return in.pool.byReasonAlone(in.node).withhold(v1alpha1.WithheldDataMissing, "the Node object is missing")
}

func poolHasNoTarget(in input) *Finding {
	if in.pool.Target.Name != "" || !in.node.Failed() {
		return nil
	}
	return in.pool.byReasonAlone(in.node).withhold(v1alpha1.WithheldDataMissing, "the pool has no target")
}

func currentConfigMissing(in input) *Finding { return in.pool.missingConfig(in.node) }

func parkedByUs(in input) *Finding {
	if !in.node.Parked || in.pool.Target.Name == "" {
		return nil
	}
	return in.pool.parked(in.node)
}

func byReportedState(in input) *Finding {
	if in.node.Failed() {
		return unlessDown(in, errorRules.evaluate(in))
	}
	return silentRules.evaluate(in)
}

func repairedSinceItsError(in input) *Finding {
	if in.node.Note != cluster.NoteOutdated {
		return nil
	}
	if f := in.pool.slowDrain(in.node); f != nil && in.node.DrainOutstanding() {
		return f
	}
	if n := in.node; !n.UpdatePending() && in.pool.older(n.Noted, reportLimit) {
		return in.pool.checkDaemon(found(v1alpha1.CauseStalled, "The node was repaired over %s ago, and its daemon has not reported since.", reportLimitText), in.node)
	}
	return recovering("The node has been repaired since its daemon last reported.")
}

func drainTimedOut(in input) *Finding {
	if in.reason.Kind != mco.ReasonDrain && in.reason.Kind != mco.ReasonUncordon {
		return nil
	}
	return in.pool.drainFailure(in.node, in.reason)
}

func bootstrapDiffers(in input) *Finding {
	if in.reason.Kind != mco.ReasonBootstrap {
		return nil
	}
	return bootstrapMismatch()
}

// updatingPastItsError precedes the rules that believe the reason, which the daemon keeps until it is Done.
func updatingPastItsError(in input) *Finding {
	underWay := in.node.Rebooting || in.node.DrainOutstanding() || in.pool.justRebooted(in.node, in.reason)
	if in.reason.Kind == mco.ReasonUnknown || !underWay || in.node.DesiredConfig != in.pool.Target.Name {
		return nil
	}
	if f := in.pool.slowDrain(in.node); f != nil {
		return f
	}
	return recovering("The daemon has got past its error, and is updating the node.")
}

// validationFailed precedes wantsAbandonedConfig because the daemon validates the disk before it looks at desiredConfig.
func validationFailed(in input) *Finding {
	if !in.reason.Kind.Validation() {
		return nil
	}
	return in.pool.failedValidation(in.node, in.reason)
}

func wantsAbandonedConfig(in input) *Finding {
	if !in.pool.wantsAbandoned(in.node) {
		return nil
	}
	return in.pool.staleDesired(in.node, in.reason)
}

func osNotUpdated(in input) *Finding {
	if in.reason.Kind != mco.ReasonOSUpdate && in.reason.Kind != mco.ReasonOSUnwell {
		return nil
	}
	return osFailure(in)
}

func otherConfigMissing(in input) *Finding {
	if in.reason.Kind != mco.ReasonConfigMissing {
		return nil
	}
	return in.pool.reportedMissing(in.node, in.reason)
}

func kernelDisagreesOnFIPS(in input) *Finding {
	if in.reason.Kind != mco.ReasonFIPS || in.reason.Config != in.node.DesiredConfig {
		return nil
	}
	return byReason(in.reason, in.node.Reason).advise("The node's kernel disagrees with its configs about FIPS. Replace the machine.")
}

func failedOnEarlierConfig(in input) *Finding {
	if !in.reason.Kind.Refusal() && in.reason.Kind != mco.ReasonApply {
		return nil
	}
	return in.pool.retargeted(in.node, in.reason)
}

func errorNotUnderstood(in input) *Finding {
	return unknownError(in)
}

func drainHeldByBudget(in input) *Finding {
	if !updating(in.node) {
		return nil
	}
	return in.pool.slowDrain(in.node)
}

func noProgress(in input) *Finding {
	if !updating(in.node) || !in.pool.stalled(in.node) {
		return nil
	}
	if n := in.node; n.Unreachable {
		return nodeDown(in)
	} else if n.DesiredDrain != "" && mco.Draining(n) {
		return found(v1alpha1.CauseDrainBlocked, "The node's drain has not finished in over %s, and nothing that was read shows why.", progressLimitText).
			advise(controllerAdvice).advise("Its daemon should have reported that after an hour, so check that the daemon's pod runs too.")
	}
	return in.pool.checkDaemon(found(v1alpha1.CauseStalled, "The node has made no progress towards %s for over %s, and reports no error.", in.node.DesiredConfig, progressLimitText), in.node)
}

// keepsRebooting is for a node whose every reboot passes for progress.
func keepsRebooting(in input) *Finding {
	p, n := in.pool, in.node
	began := latest(n.CordonedSince, n.Assigned)
	if desired := p.Configs[n.DesiredConfig]; desired != nil {
		began = latest(began, desired.Created)
	}
	if !updating(n) || n.CordonedSince.IsZero() || n.DrainOutstanding() || !p.older(began, loopLimit) || !p.within(n.ReadySince, progressLimit) {
		return nil
	}
	return found(v1alpha1.CauseStalled, "The node has been in one update for over %s, and has rebooted lately without finishing it.", loopLimitText).
		advise("If journalctl --list-boots shows that it keeps rebooting, look for a unit or a tmpfiles.d rule that creates %s at each boot.", mco.ForceFile).
		advise(daemonLogAdvice).began(began)
}

func doneWithLeftovers(in input) *Finding { return in.pool.leftovers(in.node) }
