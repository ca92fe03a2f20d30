// Package change says what applying or deleting MachineConfigs, pools and their like would do to a cluster:
// the faults that would follow, and what the rollouts would cost. It is pure.
package change

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/disruption"
	"mcremediation.io/operator/internal/fault"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
)

// world is a cluster with its pools worked out.
type world struct {
	*cluster.Snapshot
	members mco.Membership
	pools   []*fault.Pool
	byName  map[string]*fault.Pool
}

func worldOf(s *cluster.Snapshot, members mco.Membership) world {
	w := world{Snapshot: s, members: members, pools: fault.Pools(s, members), byName: map[string]*fault.Pool{}}
	for _, p := range w.pools {
		w.byName[p.Name] = p
	}
	return w
}

// review is one proposal, the cluster without and with it, and what has been found so far.
type review struct {
	Proposal
	before, after world
	release       mco.Release
	rules         disruption.Rules
	// alone is true if the cluster is only a stand-in for any of its release.
	alone bool

	// origins has the object of the proposal behind each config that comes, changes or goes.
	origins map[string]Ref
	// names are those of the proposed configs, and declared is what they declare.
	names       sets.Set[string]
	declared    sets.Set[cluster.EntryID]
	editedPools sets.Set[string]
	fipsBugSeen bool

	preview Preview
	// said keeps what is true of a config from being said again for each of its pools.
	said sets.Set[string]
}

// Check says what a proposal would do to a cluster.
func Check(s *cluster.Snapshot, proposal Proposal) Preview { return newReview(s, proposal).run() }

func newReview(s *cluster.Snapshot, proposal Proposal) *review {
	r := &review{
		Proposal: proposal, before: worldOf(s, mco.Assign(s)), release: mco.ClusterRelease(s), origins: map[string]Ref{},
		names: sets.New(cluster.ConfigNames(proposal.Configs)...), declared: fault.Declared(proposal.Configs),
		editedPools: sets.New[string](), said: sets.New[string](),
	}
	r.fipsBugSeen = slices.ContainsFunc(r.before.pools, showsFIPSBug)
	return r
}

func (r *review) run() Preview {
	r.apply()
	r.rules = disruption.RulesOf(r.after.Snapshot)
	r.judgeRelease()
	r.judgeDeletions()
	r.judgeMembership()
	for _, p := range r.after.pools {
		r.judgePool(p)
	}
	for _, c := range r.Configs {
		r.judgeConfig(c)
	}
	slices.SortStableFunc(r.preview.Findings, func(a, b Finding) int { return fault.WorstFirst(a.Finding, b.Finding) })
	return r.preview
}

func (r *review) judgeRelease() {
	if r.release.Known() && !r.release.Checked() {
		r.cannotJudge(r.proposedRefs(), "What %s allows: this program knows the releases up to %s.", r.release, mco.NewestRelease())
	}
}

// transition is a pool with its merged configs, without the proposal and with it.
type transition struct {
	*fault.Pool
	// old is the same pool or, for one that is new, the worker pool, since its nodes come from there.
	old      *fault.Pool
	from, to *cluster.Config
}

func (r *review) judgePool(p *fault.Pool) {
	old := r.predecessor(p.Name)
	changed := !slices.Equal(old.Sources, p.Sources)
	if !changed && !r.editedPools.Has(p.Name) && slices.Equal(old.Members, p.Members) {
		return
	}
	t := transition{Pool: p, old: old, from: mco.Merge(old.Sources, p.Release), to: mco.Merge(p.Sources, p.Release)}
	if sound := r.judgeSelection(t) && (!changed || r.judgeSources(t)); sound {
		r.addRollout(t)
	}
}

func (r *review) predecessor(name string) *fault.Pool {
	for _, candidate := range []string{name, mco.WorkerPool} {
		if p := r.before.byName[candidate]; p != nil {
			return p
		}
	}
	return fault.NoPool(r.before.Snapshot)
}

// reportOn adds a finding on a pool. Its objects are those behind the culprits, or else all that change the pool.
func (r *review) reportOn(t transition, f *fault.Fault, certain bool) {
	objects := r.refsOf(f.Culprits)
	if len(objects) == 0 {
		objects = r.refsBehind(t)
	}
	r.preview.Findings = append(r.preview.Findings, Finding{
		Finding: f.Finding(v1alpha1.Subject{Kind: v1alpha1.SubjectPool, Name: t.Name}, t.Name), Objects: objects, Path: f.Path, Certain: certain,
	})
}

// report adds a finding on an object of the proposal.
func (r *review) report(object Ref, f *fault.Fault, certain bool) {
	pool := ""
	if object.Kind == KindPool {
		pool = object.Name
	}
	r.preview.Findings = append(r.preview.Findings, Finding{
		Finding: f.Finding(v1alpha1.Subject{Kind: v1alpha1.SubjectKind(object.Kind), Name: object.Name}, pool), Objects: []Ref{object}, Certain: certain,
	})
}

func (r *review) cannotJudge(objects []Ref, what string, args ...any) {
	r.remark(&r.preview.Unjudged, objects, fmt.Sprintf(what, args...))
}

func (r *review) note(objects []Ref, what string, args ...any) {
	r.remark(&r.preview.Notes, objects, fmt.Sprintf(what, args...))
}

func (r *review) remark(into *[]Remark, objects []Ref, text string) {
	if r.firstTime(text) {
		*into = append(*into, Remark{Text: mco.Scrub(text), Objects: objects})
	}
}

func (r *review) firstTime(key string) bool {
	first := !r.said.Has(key)
	r.said.Insert(key)
	return first
}

// refsOf returns the objects of the proposal that are behind some configs.
func (r *review) refsOf(configs []string) []Ref {
	var refs []Ref
	listed := sets.New[Ref]()
	for _, name := range configs {
		if ref, proposed := r.origins[name]; proposed && !listed.Has(ref) {
			refs = append(refs, ref)
			listed.Insert(ref)
		}
	}
	return refs
}

// refsBehind returns the objects of the proposal that change a pool.
func (r *review) refsBehind(t transition) []Ref {
	refs := r.refsOf(cluster.ConfigNames(slices.Concat(t.Sources, t.old.Sources)))
	if r.editedPools.Has(t.Name) {
		refs = append(refs, Ref{KindPool, t.Name})
	}
	return refs
}

func (r *review) proposedRefs() []Ref {
	refs := r.refsOf(sets.List(sets.KeySet(r.origins)))
	for _, name := range sets.List(r.editedPools) {
		refs = append(refs, Ref{KindPool, name})
	}
	return refs
}

func invalid(culprits []string, advice, summary string, args ...any) *fault.Fault {
	return &fault.Fault{Cause: v1alpha1.CauseInvalidConfig, Summary: fmt.Sprintf(summary, args...), Culprits: culprits, Advice: advice}
}

func poolNames(pools []*fault.Pool) []string {
	return pick.Names(pools, func(p *fault.Pool) string { return p.Name })
}
