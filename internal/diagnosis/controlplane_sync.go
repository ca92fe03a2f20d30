package diagnosis

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/controlplane"
	"mcremediation.io/operator/internal/fault"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/text"
)

// SyncChanges returns what a sync is about. That stays the same between its two writes, so that one approval covers both.
func SyncChanges(s *cluster.Snapshot) []string {
	drift := Drift(s)
	if syncing := s.ControlPlane.Syncing; syncing != nil && len(drift.Differences) == 0 {
		return syncing.Changes
	}
	return drift.Changes()
}

// SyncObstacles says why the set's template must not be made to follow its Machines, or its hold must not be lifted.
func SyncObstacles(s *cluster.Snapshot) []string {
	set, drift := s.ControlPlane, Drift(s)
	obstacles := slices.Clone(drift.Obstacles)
	for _, master := range set.Masters {
		if obstacle := masterObstacle(master, s.Nodes[master.Node], drift); obstacle != "" {
			obstacles = append(obstacles, obstacle)
		}
	}
	for _, name := range goneSinceHold(set) {
		obstacles = append(obstacles, name+" has gone since the hold, so a sync cannot keep the original masters")
	}
	if len(obstacles) > 0 {
		return obstacles
	}
	if dissent := operatorDissent(set, drift); dissent != "" {
		return []string{dissent}
	}
	return nil
}

func masterObstacle(master cluster.Master, node *cluster.Node, drift *cluster.Drift) string {
	switch {
	case master.Deleting:
		return master.Name + " is being deleted"
	case slices.Contains(drift.Rivals, master.Name):
		return "a rolling set could keep " + master.Name + " and delete " + master.Replaces
	case master.Replaces != "":
	case master.Phase != "Running" || node != nil && !node.Ready:
		return master.Name + " is not running and Ready"
	case node != nil && master.Size != "" && len(drift.Obstacles) == 0:
		if actual := node.Labels[corev1.LabelInstanceTypeStable]; actual != "" && actual != master.Size {
			return cluster.NeverResized(master.Name, master.Size, mco.Sanitize(actual, fault.MaxPath))
		}
	}
	return ""
}

func goneSinceHold(set *cluster.ControlPlane) []string {
	if !set.Held {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(set.Lost), func(name string) bool {
		return slices.ContainsFunc(set.Masters, func(m cluster.Master) bool { return m.Name == name })
	})
}

// operatorDissent says how the set's status contradicts our comparison. Its operator may know fields and defaults that we do not.
func operatorDissent(set *cluster.ControlPlane, drift *cluster.Drift) string {
	switch matching := len(drift.Differences) == 0; {
	case matching && set.Verdict == cluster.VerdictOutdated:
		return "the set's operator counts a master as outdated although no difference is to be seen, and its log says why"
	case set.Excess, !matching && set.Verdict == cluster.VerdictUpdated && hasReplacement(set):
		return "the set's operator may count both a master and its replacement as up to date, so delete the replacement first"
	}
	return ""
}

// wayOut says what a person can do about the obstacles that no edit of the template removes.
func wayOut(set *cluster.ControlPlane, drift *cluster.Drift) string {
	var advice []string
	if slices.ContainsFunc(drift.Differences, func(d cluster.Difference) bool { return d.InDomain }) {
		advice = append(advice, "To keep the masters, give their failure domains the Machines' values, with oc edit infrastructure/cluster.",
			"If that is refused, give the Machines their domains' values, which changes no running instance.")
	}
	if len(drift.Rivals) > 0 {
		advice = append(advice, "To keep the original masters, run "+controlplane.DeleteCommand(drift.Rivals)+" and wait for that to finish.")
	}
	if len(goneSinceHold(set)) > 0 {
		advice = append(advice, "To keep the present masters, make the template match them. "+liftByHand)
	}
	return text.Sentences(advice...)
}

const liftByHand = "Switch the strategy back to RollingUpdate only once the set has one up-to-date Machine for each replica, and no other."
