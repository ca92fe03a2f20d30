package proposal

import (
	"fmt"
	"path"
	"slices"

	"mcremediation.io/operator/internal/change"
	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/internal/text"
	"mcremediation.io/operator/internal/verdict"
)

// item is an object to apply or to delete.
type item struct {
	change.Ref
	source      verdict.Source
	copies      []verdict.Source
	addTo       func(*verdict.Batch)
	fingerprint func() string
	// byPolicy is true if it reaches only the clusters that its policy is placed on.
	deletes, byPolicy bool
}

func (i *item) sources() []verdict.Source { return append([]verdict.Source{i.source}, i.copies...) }

// group is the output of a kustomization, the files that it does not list, or the files that have none.
type group struct {
	kustomization *kustomization
	items         []*item
}

func (g *group) add(i *item) { g.items = append(g.items, i) }

func (g *group) defines(ref change.Ref) *verdict.Place {
	for _, i := range g.items {
		if i.Ref == ref && !i.deletes {
			return &i.source.Place
		}
	}
	return nil
}

// batches says what goes to one cluster. Overlays that are each other's alternatives get a batch each, and all else is in every batch.
func (r *reader) batches(loose *group, built, unlisted []*group) (batches []verdict.Batch) {
	built = pick.Where(built, func(g *group) bool { return len(g.items) > 0 })
	alternatives := alternativesAmong(built)
	common := loose.items
	for _, g := range pick.Without(built, alternatives) {
		common = append(common, g.items...)
	}
	common = r.settle(common, true)
	applied := map[*kustomization][]*item{}
	for _, g := range alternatives {
		applied[g.kustomization] = r.settle(slices.Concat(common, g.items), true)
		if batch := r.batchOf(applied[g.kustomization]); len(batch.Sources) > 0 {
			batch.Kustomization = g.kustomization.file.path
			batches = append(batches, batch)
		}
	}
	if len(alternatives) == 0 && len(common) > 0 {
		batches = append(batches, r.batchOf(common))
	}
	for _, g := range unlisted {
		beside := common
		if i := slices.IndexFunc(g.kustomization.roots, func(k *kustomization) bool { return applied[k] != nil }); i >= 0 {
			beside = applied[g.kustomization.roots[i]]
		}
		if items := r.withUnlisted(beside, g); items != nil {
			batch := r.batchOf(items)
			batch.Unapplied = true
			batches = append(batches, batch)
		}
	}
	return batches
}

// withUnlisted returns what would be applied if a kustomization listed the rest of its files, or nil if that adds nothing.
func (r *reader) withUnlisted(listed []*item, unlisted *group) []*item {
	byRef := map[change.Ref]*item{}
	for _, i := range listed {
		byRef[i.Ref] = i
	}
	var added []*item
	for _, i := range r.settle(unlisted.items, false) {
		switch twin := byRef[i.Ref]; {
		case twin == nil:
			added = append(added, i)
			for _, source := range i.sources() {
				source.Line = 0
				r.outcome.Note(unlisted.kustomization.file.path+" does not list it, so it was judged apart, and rolls no pool", source)
			}
		case twin.fingerprint() == i.fingerprint():
			added, byRef[i.Ref] = append(added, withCopies([]*item{twin, i})), nil
		default:
			for _, source := range i.sources() {
				r.outcome.CannotJudge(fmt.Sprintf("no kustomization lists it, and its %s differs from the one in %s", i.Ref, twin.source.Path), source)
			}
		}
	}
	if len(added) == 0 {
		return nil
	}
	return append(pick.Where(listed, func(i *item) bool { return byRef[i.Ref] != nil }), added...)
}

// familyDirectories are those whose children are, by custom, each for another cluster.
var familyDirectories = []string{"overlays", "clusters", "envs", "environments", "sites"}

// alternativesAmong returns the kustomizations that share a file, an object's name or a family directory with another.
func alternativesAmong(built []*group) []*group {
	holders := map[string]int{}
	traits := make([]map[string]bool, len(built))
	for n, g := range built {
		traits[n] = map[string]bool{}
		for _, i := range g.items {
			traits[n][i.String()] = true
		}
		for _, k := range g.kustomization.closure() {
			traits[n][k.real] = true
		}
		if parent := path.Dir(path.Dir(g.kustomization.file.path)); slices.Contains(familyDirectories, path.Base(parent)) {
			traits[n][parent+"/"] = true
		}
		for trait := range traits[n] {
			holders[trait]++
		}
	}
	var alternatives []*group
	for n, g := range built {
		for trait := range traits[n] {
			if holders[trait] > 1 {
				alternatives = append(alternatives, g)
				break
			}
		}
	}
	return alternatives
}

// settle leaves one item of each name. Copies count as one. Of those that differ none is judged, but a pool is kept for its configs' sake.
func (r *reader) settle(items []*item, areApplied bool) (settled []*item) {
	byRef := map[change.Ref][]*item{}
	for _, i := range items {
		byRef[i.Ref] = append(byRef[i.Ref], i)
	}
	for _, i := range items {
		namesakes := byRef[i.Ref]
		if namesakes[0] != i {
			continue
		}
		differ := len(namesakes) > 1 && slices.ContainsFunc(namesakes, func(other *item) bool { return other.fingerprint() != i.fingerprint() })
		if differ {
			r.reportNamesakes(namesakes, areApplied)
		}
		if !differ || i.Kind == change.KindPool && !i.deletes {
			settled = append(settled, withCopies(namesakes))
		}
	}
	return settled
}

// withCopies returns the first item, such that the others share its verdict.
func withCopies(namesakes []*item) *item {
	first := *namesakes[0]
	first.copies = slices.Clip(first.copies)
	for _, other := range namesakes[1:] {
		first.copies = append(first.copies, other.sources()...)
	}
	return &first
}

// reportNamesakes finds fault only where both would surely go to one cluster.
func (r *reader) reportNamesakes(namesakes []*item, areApplied bool) {
	var sources []verdict.Source
	for _, i := range namesakes {
		sources = append(sources, i.sources()...)
	}
	first := namesakes[0]
	if areApplied && !slices.ContainsFunc(namesakes, func(i *item) bool { return i.byPolicy || path.Dir(i.source.Path) != path.Dir(first.source.Path) }) {
		places := text.List(pick.Names(sources, verdict.Source.String))
		r.invalid(first.Ref, first.source, fmt.Sprintf("%s is in %s, and they differ. Only the last to be applied would count.", first.Ref, places),
			"Give each a name of its own, or remove one. If one is made from the other, make it again.", sources[1:]...)
		return
	}
	r.outcome.CannotJudge(fmt.Sprintf("%s is written in more than one way. If they are for different clusters, check each cluster's files apart.", first.Ref), sources...)
}

func (r *reader) batchOf(items []*item) verdict.Batch {
	batch := verdict.Batch{Sources: map[change.Ref][]verdict.Source{}}
	for _, i := range items {
		i.addTo(&batch)
		if batch.Sources[i.Ref] = i.sources(); i.deletes {
			r.outcome.Deleted.Insert(i.Ref)
		} else {
			r.outcome.Judged.Insert(i.Ref)
		}
	}
	return batch
}
