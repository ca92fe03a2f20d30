package action

import (
	"fmt"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/agent"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/text"
)

// restoreRenderedConfig has no setting: it creates a config with contents, which needs a person's rights.
var restoreRenderedConfig = Definition{
	Name: v1alpha1.ActionRestoreRenderedConfig,
	Instead: func(step v1alpha1.Step) string {
		return "The operator may not create a config with contents. Run: oc mcr repair --beside-operator node/" + step.Node
	},

	Describe: func(step v1alpha1.Step) string {
		return fmt.Sprintf("Re-create %s from the disk of %s. Its contents are trusted as they are there, and a new node may boot from it.", step.Config, step.Node)
	},
	ByHand: func(step v1alpha1.Step) []string {
		filter := "{" + machineConfigType + `,"metadata":(.metadata|{name,annotations}),spec}`
		return []string{fmt.Sprintf("oc debug -q %s -- chroot /host cat %s | jq %s | oc create -f -", nodeArgument(step), mco.CurrentConfigFile, text.ShellQuote(filter))}
	},

	Cost: onNode(costOfRestoring),
	// The daemon can do nothing at all without its current config, wherever it is to go.
	Before:      func(Scene) string { return "" },
	ShowsAtOnce: needsNoOtherConfig,

	RacesOldTarget: func(*cluster.Snapshot, v1alpha1.Step) bool { return false },

	Task:         agent.ExportConfig,
	MendsCluster: true,
}
