package preflight

import (
	"cmp"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/text"
)

func (a *assessor) stuck() {
	for i := range a.Diagnosis.Findings {
		f := &a.Diagnosis.Findings[i]
		a.add(Risk{
			Severity: blocksIf(!a.waitsOnPurpose(f)), Subject: f.Subject, Pool: f.Pool, Nodes: f.Nodes, Culprits: f.Culprits, Cause: f.Cause, Blockers: f.Blockers,
			Summary: f.Summary, Advice: text.Sentences("See the evidence and any repair with `oc mcr diagnose`.", f.Advice),
		})
	}
	for _, what := range a.Diagnosis.Unjudged {
		a.cannotJudge("%s", what)
	}
	a.answer.NotExamined = append(a.answer.NotExamined, a.Diagnosis.NotExamined...)
	a.answer.Notes = append(a.answer.Notes, a.Diagnosis.Notes...)
}

// waitsOnPurpose reports whether the finding says only that a pool which an upgrade skips has been paused for long.
func (a *assessor) waitsOnPurpose(f *diagnosis.Finding) bool {
	pool := a.Pools[f.Pool]
	return f.Cause == v1alpha1.CauseStalled && f.Subject.Kind == v1alpha1.SubjectPool && skipped(pool) && !pool.Conditions[mco.ConditionDegraded].True
}

func (a *assessor) notUpgradeable() {
	if gap := a.Unread[cluster.PartOperator]; gap != "" && gap != cluster.GapAbsent {
		a.cannotJudge("Whether the MCO allows an upgrade: %s.%s", diagnosis.DescribeGap(gap, "ClusterOperator "+mco.OperatorName), a.addToDump("clusteroperators"))
	}
	if a.Operator == nil || !a.Operator.NotUpgradeable.True {
		return
	}
	condition, effect := a.Operator.NotUpgradeable, "That stops an upgrade to another minor release, and none within this one."
	if a.withinMinor() {
		effect = "That does not stop an upgrade within " + a.from.String() + "."
	}
	a.add(Risk{
		Severity: blocksIf(!a.withinMinor()), Subject: v1alpha1.Subject{Kind: v1alpha1.SubjectClusterOperator, Name: a.Operator.Name},
		Summary: text.Sentences("The MCO reports Upgradeable=False, with the reason "+cmp.Or(mco.Scrub(condition.Reason), "left out")+".", effect, quote(condition.Message)),
		Advice:  cmp.Or(upgradeableAdvice[condition.Reason], "Do what its message asks.") + " The MCO shows one reason at a time, so look again afterwards.",
	})
}

func quote(message string) string {
	if message == "" {
		return ""
	}
	return "It says: " + mco.Excerpt(message)
}

var upgradeableAdvice = map[string]string{
	"DegradedPool":                  "Mend the degraded pool, which `oc mcr diagnose` names.",
	"InterruptedBuild":              "Find the interrupted build in `oc get machineosbuilds`, and have it built again.",
	"ClusterOnCgroupV1":             "Set cgroupMode to v2 with `oc edit nodes.config.openshift.io cluster`, and let the pools roll. That reboots every node.",
	"RHELNodes":                     "Replace the nodes in `oc get nodes -l node.openshift.io/os_id=rhel` with RHCOS ones.",
	"ConflictingClusterImagePolicy": "Give the ClusterImagePolicy named openshift another name, since the next release brings its own.",
	"ClusterBootImageSkewError":     "Update the boot images of the MachineSets, or mend what keeps the MCO from doing so.",
}
