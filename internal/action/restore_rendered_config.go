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
	ByHand: recreateByHand,
	Cost:   onNode(costOfRestoring),
	// The daemon can do nothing at all without its current config, wherever it is to go.
	Before:      func(Scene) string { return "" },
	ShowsAtOnce: needsNoOtherConfig,

	RacesOldTarget: func(*cluster.Snapshot, v1alpha1.Step) bool { return false },

	Task:         agent.ExportConfig,
	MendsCluster: true,
}

// recreateByHand runs jq on the node, which has it. Like the CLI, it gives the config no labels, with which a pool could merge it.
func recreateByHand(_ *cluster.Snapshot, step v1alpha1.Step) []Command {
	filter := fmt.Sprintf(`if .metadata.name == $name then {%s,"metadata":{"name":$name,"annotations":(.metadata.annotations + {%q:$pool})},spec} `+
		`else error("the disk has " + .metadata.name) end`, machineConfigType, v1alpha1.CreatedForPoolAnnotation)
	export := onHost(step, "jq "+text.ShellQuote(filter), "--arg", "name", step.Config, "--arg", "pool", mco.PoolOfRender(step.Config), "."+mco.CurrentConfigFile)
	return []Command{{Run: export + " | oc create -f -"}}
}
