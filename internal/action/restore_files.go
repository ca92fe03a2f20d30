package action

import (
	"cmp"
	"fmt"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/agent"
	"mcremediation.io/operator/internal/cluster"
)

var restoreFiles = Definition{
	Name:    v1alpha1.ActionRestoreFiles,
	Setting: func(p v1alpha1.ActionPermissions) v1alpha1.Permission { return p.RestoreFiles },

	Describe: func(step v1alpha1.Step) string {
		return fmt.Sprintf("Restore the drifted files of %s from %s, keeping a copy of each.", step.Node, step.Config)
	},
	AsFollowUp: "If managed files then differ from the config, restore them too, keeping a copy of each.",
	ByHand:     func(step v1alpha1.Step) []string { return []string{"oc mcr repair " + nodeArgument(step)} },

	Cost:        onNode(costOfRestoring),
	Before:      func(s Scene) string { return cmp.Or(s.againstAnyStep(), s.againstMovingTo(s.Node.DesiredConfig)) },
	ShowsAtOnce: needsNoOtherConfig,

	Task:    agent.RestoreFiles,
	Recheck: agent.CheckFiles,
}

// needsNoOtherConfig reports whether the node is Done as soon as its disk passes as the step's config.
func needsNoOtherConfig(step v1alpha1.Step, node *cluster.Node) bool {
	return !node.UpdatePending() || node.DesiredConfig == step.Config
}
