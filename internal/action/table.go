package action

import (
	"slices"

	"mcremediation.io/operator/api/v1alpha1"
)

var table = complete(
	createFIPSConfig,
	retargetNode,
	restoreFiles,
	forceReapply,
	quarantineConfig,
	restoreRenderedConfig,
	holdControlPlane,
	syncControlPlaneTemplate,
	redoOSUpdate,
	clearOSTransaction,
	rebuildImage,
	deleteBlockingPod,
)

func complete(definitions ...Definition) []Definition {
	for i := range definitions {
		definitions[i] = definitions[i].withDefaults()
	}
	return definitions
}

// All returns every action's definition.
func All() []Definition { return slices.Clone(table) }

// Of returns an action's definition. An action that has none is disruptive, and no policy allows it.
func Of(name v1alpha1.Action) Definition {
	for i := range table {
		if table[i].Name == name {
			return table[i]
		}
	}
	return Definition{Name: name}.withDefaults()
}

// Forces reports whether any of the steps forces an update.
func Forces(steps []v1alpha1.Step) bool {
	return slices.ContainsFunc(steps, func(step v1alpha1.Step) bool { return Of(step.Action).Forces })
}

// FreeDrain reports whether all the steps are for a node whose drain is outstanding.
func FreeDrain(steps []v1alpha1.Step) bool {
	return !slices.ContainsFunc(steps, func(step v1alpha1.Step) bool { return !Of(step.Action).FreesDrain })
}

// Undoable reports whether a step has made a change that can be reversed.
func Undoable(step v1alpha1.StepStatus) bool {
	return step.AppliedAt != nil && Of(step.Action).UndoWarning != nil
}
