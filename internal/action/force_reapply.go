package action

import (
	"cmp"
	"fmt"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/agent"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/text"
)

var forceReapply = Definition{
	Name:    v1alpha1.ActionForceReapply,
	Setting: func(p v1alpha1.ActionPermissions) v1alpha1.Permission { return p.ForceReapply },

	Describe: func(step v1alpha1.Step) string {
		return fmt.Sprintf("Force the MCO to apply %s, without validating the disk first.", step.Config)
	},
	AsFollowUp: "If the node then fails to validate the config that it has left, force the update, which drains and reboots it.",
	ByHand:     forceByHand,
	Cost: onNode(func(s *cluster.Snapshot, step v1alpha1.Step, node *cluster.Node) Cost {
		return Cost{Text: text.Sentences("This "+reboots(s, node)+".", releaseChange(s.Configs[node.CurrentConfig], s.Configs[step.Config]))}
	}),
	Before: func(s Scene) string { return cmp.Or(s.againstReapplying(), ignoresForcefile(s.Node)) },
	// A try with an old target would take the forcefile, and apply that.
	RacesOldTarget: mayHoldOldTarget,
	During:         wouldRebootUndrained,
	ShowsAtOnce:    backFromReboot,

	Task:   agent.ForceReapply,
	Forces: true,
}

func wouldRebootUndrained(node *cluster.Node) string {
	if mco.WouldSkipDrain(node, node.DesiredConfig) {
		return "The node has been uncordoned, and would be rebooted without a drain."
	}
	return ""
}

// backFromReboot is false of a daemon that has written nothing since the reboot, since that may not have started yet.
func backFromReboot(step v1alpha1.Step, node *cluster.Node) bool {
	return node.BootID != step.BootID && !node.SilentSinceReady() && needsNoOtherConfig(step, node)
}

func ignoresForcefile(node *cluster.Node) string {
	if node.State == cluster.StateUnreconcilable {
		return "the daemon does not take a forcefile while the node is Unreconcilable"
	}
	return ""
}

// forceByHand leaves no forcefile on a node that has recovered meanwhile, where the daemon's next restart would take it.
func forceByHand(_ *cluster.Snapshot, step v1alpha1.Step) []Command {
	force := fmt.Sprintf(`s=$(%s) && if [ "$s" != Done ]; then oc debug %s -- chroot /host touch %s; fi`,
		getAnnotations(step, mco.StateAnnotation), nodeArgument(step), mco.ForceFile)
	return []Command{awaitReports(step), {Run: force, Remark: "drains and reboots the node"}}
}
