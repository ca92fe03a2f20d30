package action

import (
	"fmt"
	"maps"
	"slices"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/fault"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/text"
)

var rebuildImage = Definition{
	Name:      v1alpha1.ActionRebuildImage,
	Setting:   func(p v1alpha1.ActionPermissions) v1alpha1.Permission { return p.RebuildImage },
	ImageMode: AlsoInImageMode,

	Describe: func(step v1alpha1.Step) string {
		return fmt.Sprintf("Ask the MachineOSConfig %s for one more build. The MCO then deletes the failed build %s, and its log with it.", step.ImageConfig, step.Build)
	},
	ByHand: rebuildByHand,

	Cost:    costOfRebuilding,
	Outcome: outcomeOfRebuilding,
}

// costOfRebuilding counts every node, since no two builds give the same image.
func costOfRebuilding(s *cluster.Snapshot, step v1alpha1.Step) Cost {
	members := mco.Assign(s)
	cost := Cost{Rolls: step.Pools, Text: "If the build succeeds, each node gets the new image."}
	for _, name := range step.Pools {
		pool, nodes := s.Pools[name], members.Nodes(name)
		if pool == nil || len(nodes) == 0 {
			continue
		}
		rollout := fault.Rollout{Pool: name, Paused: pool.Paused, Nodes: cluster.NodeNames(nodes), From: s.Configs[nodes[0].CurrentConfig], To: s.Configs[step.Config]}
		cost.Text = text.Sentences(cost.Text, describeRollout(rollout, aReboot))
	}
	return cost
}

// rebuildByHand leaves the same record as the operator, which then asks for no further build.
func rebuildByHand(s *cluster.Snapshot, step v1alpha1.Step) []Command {
	config, build := s.ImageConfig(step.ImageConfig), cluster.BuildRef{Name: step.Build}
	if config == nil {
		config = &cluster.ImageConfig{}
	}
	if known := s.ImageBuild(step.Build); known != nil {
		build = known.Ref()
	}
	stillFailed := "oc wait --for=condition=Failed --timeout=0 " + text.ShellQuote("machineosbuild/"+step.Build)
	ask := "oc annotate --overwrite " + text.ShellQuote("machineosconfig/"+step.ImageConfig)
	annotations := mco.RebuildRequest(config, build)
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		ask += " " + text.ShellQuote(key+"="+annotations[key])
	}
	return []Command{{Run: stillFailed + " && " + ask, Remark: "deletes the failed build's log; a success reboots the pool"}}
}

// outcomeOfRebuilding follows whichever build the MCO has started since, as the inputs may have been corrected meanwhile.
func outcomeOfRebuilding(s *cluster.Snapshot, step v1alpha1.Step) (Outcome, string) {
	const underWay = "Waiting for the new build."
	config := s.ImageConfig(step.ImageConfig)
	switch {
	case s.Unread[cluster.PartImageBuilds] != "":
		return Awaited, underWay
	case config == nil:
		return Overtaken, fmt.Sprintf("The MachineOSConfig %s has been deleted.", step.ImageConfig)
	case !config.HasRebuilt(step.Build):
		return Overtaken, fmt.Sprintf("The MachineOSConfig %s shows no request for a new build.", step.ImageConfig)
	}
	switch build := s.ImageBuild(config.CurrentBuild); {
	case build == nil || build.Running() || slices.Contains(config.Rebuilt, build.Ref()):
		return Awaited, underWay
	case build.Succeeded.True:
		return Reached, fmt.Sprintf("The MachineOSBuild %s has succeeded. The MCO rolls its image out.", build.Name)
	case build.Failed.True:
		return Missed, fmt.Sprintf("The new build, %s, has failed too.", build.Name)
	default:
		return Overtaken, fmt.Sprintf("The new build, %s, was interrupted.", build.Name)
	}
}
