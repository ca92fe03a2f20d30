package action

import (
	"path"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/agent"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
)

// abandonedConfigs names the step's abandoned config, and any earlier one that its node is marked with.
func abandonedConfigs(s *cluster.Snapshot, step v1alpha1.Step) []string {
	node := s.Nodes[step.Node]
	if step.AbandonedConfig == "" || node == nil {
		return nil
	}
	return pick.Where(mco.WithAbandoned(node.Abandoned, step.AbandonedConfig), func(name string) bool { return name != step.Config })
}

// AbandonedBy lists what those configs have beyond the step's own, for a host, which cannot read the API.
func AbandonedBy(s *cluster.Snapshot, step v1alpha1.Step) agent.Abandoned {
	list, good := agent.Abandoned{Configs: abandonedConfigs(s, step)}, s.Configs[step.Config]
	if good == nil || len(list.Configs) == 0 {
		return list
	}
	for _, name := range list.Configs {
		bad := s.LastKnown(name)
		if bad == nil {
			addOwnUnits(&list, good)
			continue
		}
		if list.Since.IsZero() || bad.Created.Before(list.Since) {
			list.Since = bad.Created
		}
		addPaths(&list, good, bad)
		for _, unit := range mco.ChangedUnits(good, bad) {
			entry, _ := mco.Unit(bad, unit)
			list.AddUnit(agent.Unit{Name: unit, Masks: entry.Masked == cluster.On, Enables: entry.Enabled == cluster.On, Disables: entry.Enabled == cluster.Off})
		}
	}
	if joined := s.Nodes[step.Node].Created; joined.After(list.Since) {
		list.Since = joined
	}
	return list
}

// addOwnUnits is for an update of which nothing is known. It may have disabled or masked any unit that the good config enables.
func addOwnUnits(list *agent.Abandoned, good *cluster.Config) {
	for _, unit := range good.EntriesOf(cluster.KindUnit) {
		if unit.Enabled == cluster.On {
			list.AddUnit(agent.Unit{Name: path.Base(unit.Key), Masks: unit.Masked != cluster.On})
		}
	}
}

func addPaths(list *agent.Abandoned, good, bad *cluster.Config) {
	for _, change := range mco.Changes(good, bad) {
		switch {
		case change.Removed:
		case change.Kind == cluster.KindFile && !good.Declares(change.Entry):
			list.Files = append(list.Files, change.Key)
		case (change.Kind == cluster.KindUnit || change.Kind == cluster.KindDropin) && change.Content > cluster.UnknownContent:
			list.Texts = append(list.Texts, agent.Text{Path: change.Key, Fingerprint: uint32(change.Content)}) //nolint:gosec // the cut is meant
		}
	}
}
