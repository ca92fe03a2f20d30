package change

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/fault"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/internal/text"
)

// verdict is a fault, or nil for none, and whether it is certain.
type verdict struct {
	*fault.Fault
	certain bool
	// ofConfig is true if the fault is the same in every pool that has the config.
	ofConfig bool
}

// judgeSources reports the faults that the proposal brings to a pool's sources, and whether there are none.
func (r *review) judgeSources(t transition) bool {
	complete := t.old.Complete() && !t.from.Stripped && r.before.Unread[cluster.PartConfigs] == ""
	if !complete {
		r.cannotJudge(r.refsBehind(t), "Pool %s: some of its MachineConfigs, or their files, are missing.", t.Name)
	}
	// Only what is proposed counts as new, so that it is blamed first.
	had := cluster.ConfigNames(t.old.Sources)
	t.Pool = t.WithHistory(pick.Where(had, func(name string) bool { return !r.names.Has(name) }), had)

	verdicts, unreadable := r.invalidSources(t)
	others := slices.Concat([]verdict{r.fipsChange(t), r.refusedChange(t), r.newConflict(t)}, r.osFaults(t), r.newHarms(t))
	for _, v := range others {
		if v.Fault == nil {
			continue
		}
		v.Culprits = pick.Prefer(v.Culprits, func(name string) bool { return r.origins[name] != Ref{} })
		// What an invalid config seems to declare is not to be trusted.
		if len(v.Culprits) == 0 || !unreadable.HasAll(v.Culprits...) {
			verdicts = append(verdicts, v)
		}
	}
	for _, v := range verdicts {
		if !v.ofConfig || r.firstTime(v.Summary+text.List(v.Culprits)) {
			r.reportOn(t, v.Fault, v.certain && complete)
		}
	}
	return len(verdicts) == 0
}

// invalidSources looks at the configs that are proposed, or that the pool newly selects.
func (r *review) invalidSources(t transition) (verdicts []verdict, names sets.Set[string]) {
	names, had := sets.New[string](), sets.New(t.old.Sources...)
	for _, c := range t.Sources {
		problem := mco.Problem(c, r.release, "")
		if problem == "" || had.Has(c) {
			continue
		}
		stored := r.before.Configs[c.Name]
		wasInvalid := had.Has(stored) && mco.Problem(stored, r.release, "") != ""
		verdicts = append(verdicts, verdict{Fault: invalidConfig(c, problem), certain: !wasInvalid, ofConfig: true})
		names.Insert(c.Name)
	}
	return verdicts, names
}

func invalidConfig(c *cluster.Config, problem string) *fault.Fault {
	return invalid([]string{c.Name}, "Correct the config.", "%s is not valid: %s.", c.Name, problem)
}

// newConflict leaves out the clashes that are there already, unless a proposed config keeps one that the nodes have never run.
func (r *review) newConflict(t transition) verdict {
	present, lived := sets.New(mco.Conflicts(t.from, r.release)...), sets.New[string]()
	if t.CompletedConfig != nil {
		lived.Insert(mco.Conflicts(t.CompletedConfig, r.release)...)
	}
	paths := pick.Where(mco.Conflicts(t.to, r.release), func(path string) bool {
		kept := slices.ContainsFunc(mco.At(t.to, path), func(e cluster.Entry) bool { return r.declared.Has(e.ID()) })
		return !present.Has(path) || kept && !lived.Has(path)
	})
	return verdict{Fault: t.Conflict(paths), certain: !present.HasAll(paths...)}
}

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

// newHarms leaves out what the pool has already, just as it is.
func (r *review) newHarms(t transition) []verdict {
	var verdicts []verdict
	harms, harmedBefore := t.Harms(t.to), sets.New[cluster.EntryID]()
	if len(harms) > 0 {
		for _, harm := range t.old.Harms(t.from) {
			harmedBefore.Insert(harm.Entry)
		}
	}
	for _, harm := range harms {
		if !harmedBefore.Has(harm.Entry) || !r.hasLivedWith(t, harm.Entry) {
			verdicts = append(verdicts, verdict{Fault: harm.Fault, certain: harm.Certain && !harmedBefore.Has(harm.Entry), ofConfig: true})
		}
	}
	for _, file := range t.to.EntriesOf(cluster.KindFile) {
		if t.to.Readings[file.ID()].Unread && t.from.Readings[file.ID()] != t.to.Readings[file.ID()] {
			r.cannotJudge(r.refsBehind(t), "The contents of %s: it is too large or too deeply nested to read.", mco.Sanitize(file.Key, fault.MaxPath))
		}
	}
	return verdicts
}

// hasLivedWith reports whether the proposal has no hand in an entry, or leaves it as the nodes run it.
func (r *review) hasLivedWith(t transition, id cluster.EntryID) bool {
	return !r.declared.Has(id) || t.CompletedConfig != nil && mco.AgreeOn(t.CompletedConfig, t.to, id.Key)
}

// judgeConfig reports what is wrong with a proposed config, whatever it holds.
func (r *review) judgeConfig(c *cluster.Config) {
	ref, stored := Ref{KindConfig, c.Name}, r.before.Configs[c.Name]
	if c.Generated && !mco.NamedLikeRelease(c.Name) && (stored == nil || !stored.Generated) {
		r.report(ref, copiedAnnotation(c), false)
	}
	quarantined := stored != nil && c.QuarantinedLabels != nil
	if quarantined || slices.ContainsFunc(r.after.pools, func(p *fault.Pool) bool { return mco.Selects(p.Pool, c.Labels) }) {
		return
	}
	role := c.Labels[mco.RoleLabel]
	if r.alone && len(c.Labels) > 0 || !r.before.Live && r.after.Pools[role] == nil && (role == mco.MasterPool || role == mco.WorkerPool) {
		r.cannotJudge([]Ref{ref}, "%s: no pool at hand selects it, and only the cluster could show one that does.", c.Name)
	} else {
		advice := "Give it the label " + mco.RoleLabel + " with the role of a pool: the cluster has " + text.List(poolNames(r.after.pools)) + "."
		r.report(ref, invalid([]string{c.Name}, advice, "No pool selects %s, so it would do nothing.", c.Name), false)
	}
	if problem := mco.Problem(c, r.release, ""); problem != "" {
		r.report(ref, invalidConfig(c, problem), false)
	}
}

func copiedAnnotation(c *cluster.Config) *fault.Fault {
	return &fault.Fault{
		Cause: v1alpha1.CauseRenderBlocked, Culprits: []string{c.Name}, Advice: "Remove the annotation. Only the MCO's own configs may have it.",
		Summary: c.Name + " has the annotation " + mco.GeneratedByAnnotation + ". Its pools stop rendering as soon as that is not the running MCO's version.",
	}
}
