package diagnosis

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/fault"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/text"
)

// controlPlaneSet is the name of the one ControlPlaneMachineSet.
const controlPlaneSet = "cluster"

func (v *view) controlPlaneFindings() []Finding {
	if v.ControlPlane == nil {
		return nil
	}
	f := v.controlPlaneDrift(v.ControlPlane)
	if f == nil {
		return nil
	}
	for _, master := range v.ControlPlane.Masters {
		if master.Node != "" && master.Replaces == "" {
			f.Nodes = append(f.Nodes, master.Node)
		}
	}
	return []Finding{f.about(v1alpha1.SubjectControlPlaneMachineSet, controlPlaneSet, mco.MasterPool)}
}

// Drift returns how the template differs from the masters in what this release's operator compares.
// From 4.21 that leaves out the boot image, and the set's own verdict shows whether an earlier release does too.
func Drift(s *cluster.Snapshot) *cluster.Drift {
	set, release := s.ControlPlane, mco.ParseRelease(s.Version)
	if release.Has(mco.IgnoresMastersBootImage) || set.Verdict == cluster.VerdictUpdated || !release.Known() && set.Verdict != cluster.VerdictOutdated {
		return &set.DriftBesideImage
	}
	return &set.Drift
}

func (v *view) controlPlaneDrift(set *cluster.ControlPlane) *Finding {
	if set.Unreadable != "" && (set.Rolling || set.Held) {
		v.cannotJudge("The ControlPlaneMachineSet: %s.", set.Unreadable)
	}
	drift := Drift(v.Snapshot)
	// A set that counts every master as updated, and has no replacement, knows better than our comparison.
	agreed := set.Verdict == cluster.VerdictUpdated && !slices.ContainsFunc(set.Masters, func(m cluster.Master) bool { return m.Replaces != "" })
	switch {
	case set.Held:
		return v.planForHeld(set, drift)
	case !set.Rolling || len(drift.Differences) == 0 || drift.Origin == cluster.OriginIntended || agreed:
		return nil
	}
	f := found(v1alpha1.CauseControlPlaneDrift, "The ControlPlaneMachineSet replaces every master that differs from its template. %s. %s",
		text.List(drift.Changes()), rolloutProgress(set, drift))
	f.advise("If the Machines are right, switch the set's strategy to OnDelete at once, and then make its template match them. If the template is right, let it roll.")
	switch {
	case set.Owner != "":
		return f.withhold("the set is managed by %s. Commit the change there", set.Owner)
	case set.Unsupported != "":
		return f.withhold("%s", set.Unsupported)
	case !drift.Origin.Unintended():
		return f.withhold("the objects do not show whether the template was changed on purpose")
	}
	f.Steps, f.Reverted = []v1alpha1.Step{controlPlaneStep(v1alpha1.ActionHoldControlPlane, drift)}, set.HoldReverted
	if obstacles := SyncObstacles(v.Snapshot); len(obstacles) > 0 {
		return f.advise("The template cannot be synced: %s.", text.List(obstacles))
	}
	f.Steps = append(f.Steps, controlPlaneStep(v1alpha1.ActionSyncControlPlaneTemplate, drift))
	return f
}

func (v *view) planForHeld(set *cluster.ControlPlane, drift *cluster.Drift) *Finding {
	const held = "The ControlPlaneMachineSet is held at OnDelete, so it replaces no master by itself."
	f := found(v1alpha1.CauseControlPlaneDrift, "%s", text.Sentences(held, "Its template now matches the masters.", rolloutProgress(set, drift)))
	if len(drift.Differences) > 0 {
		f = found(v1alpha1.CauseControlPlaneDrift, "%s %s. %s", held, text.List(drift.Changes()), rolloutProgress(set, drift))
	}
	f.advise("Do not leave the hold on. Either sync the template, or undo the hold and let the masters be replaced.")
	obstacles := SyncObstacles(v.Snapshot)
	switch {
	case set.Unreadable != "" || set.Unsupported != "" || set.Owner != "":
		return f.withhold("%s", text.Sentences(set.Unreadable, set.Unsupported, managedBy(set.Owner)))
	case drift.Origin == cluster.OriginIntended:
		return f.withhold("somebody has changed the template since the hold")
	case len(obstacles) > 0:
		return f.withhold("%s", text.List(obstacles))
	}
	f.Steps = []v1alpha1.Step{controlPlaneStep(v1alpha1.ActionSyncControlPlaneTemplate, drift)}
	return f
}

func managedBy(owner string) string {
	if owner == "" {
		return ""
	}
	return "the set is managed by " + owner
}

func controlPlaneStep(action v1alpha1.Action, drift *cluster.Drift) v1alpha1.Step {
	return v1alpha1.Step{Action: action, Changes: drift.Changes()}
}

// SyncObstacles says why the set's template must not be made to follow its Machines.
func SyncObstacles(s *cluster.Snapshot) []string {
	drift := Drift(s)
	obstacles := slices.Clone(drift.Obstacles)
	for _, master := range s.ControlPlane.Masters {
		node := s.Nodes[master.Node]
		switch {
		case master.Deleting:
			obstacles = append(obstacles, master.Name+" is being deleted")
		case master.Replaces != "":
		case master.Phase != "Running" || node != nil && !node.Ready:
			obstacles = append(obstacles, master.Name+" is not running and Ready")
		case node != nil && master.Size != "" && len(drift.Obstacles) == 0:
			if actual := node.Labels[corev1.LabelInstanceTypeStable]; actual != "" && actual != master.Size {
				obstacles = append(obstacles, cluster.NeverResized(master.Name, master.Size, mco.Sanitize(actual, fault.MaxPath)))
			}
		}
	}
	return obstacles
}

func rolloutProgress(set *cluster.ControlPlane, drift *cluster.Drift) string {
	var steps, matching []string
	for _, master := range set.Masters {
		switch {
		case master.Deleting:
			steps = append(steps, master.Name+" is being deleted")
		case master.Replaces != "" && master.Phase == "":
			steps = append(steps, master.Name+" has been created to replace "+master.Replaces)
		case master.Replaces != "":
			steps = append(steps, master.Name+", the replacement of "+master.Replaces+", is "+master.Phase)
		case len(drift.Differences) > 0 && !drift.Affects(master.Name):
			matching = append(matching, master.Name)
		}
	}
	progress := cmp.Or(text.List(steps), "No replacement is under way") + "."
	if len(matching) > 0 {
		progress += " The template already matches " + text.List(matching) + "."
	}
	return progress
}
