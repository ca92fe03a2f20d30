package change

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/internal/text"
)

// refusedChange goes by what the nodes run, so that taking back a refused change passes. It keeps only
// what the proposal has a hand in, since a prediction and a real render can differ in spelling.
func (r *review) refusedChange(t transition) verdict {
	running := cmp.Or(t.CompletedConfig, t.from)
	changed, refusedBefore := idsOf(mco.Changes(t.from, t.to)), idsOf(mco.Unsupported(running, t.from, r.release))
	refused := pick.Where(mco.Unsupported(running, t.to, r.release), func(change mco.Change) bool {
		return !r.waived(change.Kind) && (changed.Has(change.ID()) || !running.Declares(change.Entry) && r.declared.Has(change.ID()))
	})
	if r.alone {
		refused = r.withoutInstallTime(t, refused)
	}
	v := verdict{Fault: t.Unsupported(refused)}
	for _, change := range refused {
		mayBeWaived := isStorage(change.Kind) && r.release.Has(mco.WaivesStorageCheck)
		v.certain = v.certain || !refusedBefore.Has(change.ID()) && (!mayBeWaived || r.after.SettingsKnown())
	}
	if r.release.Has(mco.WaivesStorageCheck) && slices.ContainsFunc(refused, func(change mco.Change) bool { return isStorage(change.Kind) }) {
		v.Advice = text.Sentences(v.Advice, "For new nodes alone, irreconcilableValidationOverrides in MachineConfiguration/cluster lets it through, where the cluster has that field.")
	}
	return v
}

func idsOf(changes []mco.Change) sets.Set[cluster.EntryID] {
	ids := sets.New[cluster.EntryID]()
	for _, change := range changes {
		ids.Insert(change.ID())
	}
	return ids
}

func isStorage(kind cluster.EntryKind) bool {
	return kind == cluster.KindDisk || kind == cluster.KindFilesystem || kind == cluster.KindRaid
}

func (r *review) waived(kind cluster.EntryKind) bool {
	return r.after.Settings != nil && !r.release.Lacks(mco.WaivesStorageCheck) && slices.Contains(r.after.Settings.Waived, kind)
}
