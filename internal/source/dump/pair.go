package dump

import (
	"cmp"
	"slices"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

// pair is two origins, and what their common objects say about them.
type pair struct {
	// newer and older mean that only if ordered is true. interleaved is true if each has some newer copy.
	newer, older         *origin
	ordered, interleaved bool
	// contradiction is an object whose copies disagree, and unsettled one of which it cannot be told which copy is newer.
	contradiction, unsettled *key
}

func compare(a, b *origin) pair {
	p := pair{newer: a, older: b}
	ahead, behind := false, false
	for k, theirs := range b.records {
		ours := a.records[k]
		if ours == nil {
			continue
		}
		order := ours.order(theirs)
		ahead, behind = ahead || order > 0, behind || order < 0
		if ours.contradicts(theirs) {
			if p.contradiction = firstKey(p.contradiction, k); order == 0 {
				p.unsettled = firstKey(p.unsettled, k)
			}
		}
	}
	if !ahead && !behind && !a.ran.IsZero() && !b.ran.IsZero() {
		ahead, behind = a.ran.After(b.ran), a.ran.Before(b.ran)
	}
	if p.ordered, p.interleaved = ahead != behind, ahead && behind; behind {
		p.newer, p.older = b, a
	}
	return p
}

// firstKey keeps messages the same from run to run.
func firstKey(first *key, k key) *key {
	if first == nil || compareKeys(k, *first) < 0 {
		return &k
	}
	return first
}

// settle takes out of the older origin what the newer one shows to be gone. outdated is true if all of it is to be left out.
func (p *pair) settle() (outdated bool, err error) {
	siblings := p.newer.isSiblingOf(p.older)
	covers := p.newer.covers(p.older)
	switch {
	case covers && p.older.whole && p.ordered:
		if !siblings || !p.newer.isImageRoot() && cmp.Or(p.contradiction, p.oddOneOut()) != nil {
			return true, nil
		}
		p.supersede()
	case siblings && p.interleaved:
	case covers && p.older.covers(p.newer):
		return false, p.refuseUnordered(cmp.Or(p.contradiction, p.oddOneOut()))
	case p.newer.joined != nil && p.newer.joined == p.older.joined && p.unsettled == nil:
	case covers && p.ordered:
		p.supersede()
	default:
		return false, p.complement(siblings)
	}
	return false, nil
}

// covers reports whether the origin is a whole dump of the pools that the other is about. Only a custom pool can have been deleted.
func (o *origin) covers(other *origin) bool {
	pools := scope{kind: kindPool}
	lacking := onlyIn(other, o, pools)
	permanent := slices.ContainsFunc(lacking, func(r *record) bool { return r.name == mco.MasterPool || r.name == mco.WorkerPool })
	return o.whole && !permanent && (len(lacking) == 0 || len(lacking) < len(other.byScope[pools]))
}

// supersede keeps of the older origin only the kinds that the newer one has not collected, and fuller copies of what is unchanged.
func (p *pair) supersede() {
	for s := range p.older.byScope {
		if p.newer.collected.Has(s) && !p.newer.damaged.Has(s) && !p.newer.damaged.Has(scope{}) {
			p.older.forget(s, func(k key) bool {
				return p.newer.records[k] == nil || p.newer.records[k].contradicts(p.older.records[k])
			})
		}
	}
}

// oddOneOut returns a node, a pool or a config that only one of the two has, or nil.
func (p *pair) oddOneOut() (odd *key) {
	for _, kind := range []string{kindNode, kindPool, kindConfig} {
		s := scope{kind: kind}
		for _, r := range slices.Concat(onlyIn(p.newer, p.older, s), onlyIn(p.older, p.newer, s)) {
			odd = firstKey(odd, r.key)
		}
	}
	return odd
}

// onlyIn returns the records of a scope that the other origin lacks. Of a tree's renders only those that are needed get read.
func onlyIn(o, other *origin, s scope) (records []*record) {
	for _, name := range o.byScope[s] {
		if k := (key{s, name}); other.records[k] == nil && (!other.inTree || s.kind != kindConfig || mco.PoolOfRender(name) == "") {
			records = append(records, o.records[k])
		}
	}
	return records
}

func (p *pair) refuseUnordered(k *key) error {
	if k == nil {
		return nil
	}
	names := []string{p.newer.name, p.older.name}
	return refusal(ErrTwoTimes, "%s and %s differ in %s, and nothing shows which is newer. %s", slices.Min(names), slices.Max(names), k, newestOnly)
}

// complement is for origins of which one at least has only some of the cluster. They are merged unless that could mislead.
func (p *pair) complement(siblings bool) error {
	if k := p.unsettled; k != nil && !p.ordered && !p.newer.isExcerptOf(p.older, k.scope) && !p.older.isExcerptOf(p.newer, k.scope) {
		return p.refuseUnordered(k)
	}
	if siblings {
		return nil
	}
	if k := p.unsettled; k != nil && p.ordered {
		p.older.forget(k.scope, func(k key) bool {
			return p.newer.records[k] != nil && p.newer.records[k].contradicts(p.older.records[k])
		})
	}
	err := p.checkAbsences(p.older, p.newer)
	if !p.ordered {
		return cmp.Or(err, p.checkAbsences(p.newer, p.older))
	}
	p.dropFromLists()
	return cmp.Or(err, p.checkSources())
}

// isExcerptOf reports whether the origin has just a few objects that somebody has picked, rather than a list.
func (o *origin) isExcerptOf(other *origin, s scope) bool {
	return !o.whole && (len(o.records) == 1 && len(other.records) > 1 || 2*len(o.byScope[s]) <= len(other.byScope[s]))
}

// listsAgain reports whether later looks like a new list of a scope that o lists, rather than like a selection from it.
func (o *origin) listsAgain(later *origin, s scope) bool {
	added := len(onlyIn(later, o, s))
	common := len(later.byScope[s]) - added
	return 2*common > len(o.byScope[s]) && common >= 2 || s.kind == kindNode && common > 0 && added > 0
}

// checkAbsences refuses if an object that matters is missing from a list that may be the later one.
func (p *pair) checkAbsences(o, later *origin) error {
	var gone *key
	for _, s := range []scope{{kind: kindNode}, {kind: kindPool}, {kind: kindConfig}} {
		if len(later.byScope[s]) == 0 || len(o.byScope[s]) == 0 || !o.listsAgain(later, s) {
			continue
		}
		for _, r := range onlyIn(o, later, s) {
			if !atRest(r.node) && !r.postdates(later) {
				gone = firstKey(gone, r.key)
			}
		}
	}
	if gone == nil {
		return nil
	}
	return refusal(ErrTwoTimes, "%s is in %s and not in %s, so it may have been deleted. %s", gone, o.name, later.name, newestOnly)
}

func atRest(n *cluster.Node) bool { return n != nil && n.DoneOn(n.CurrentConfig) && n.Serving() }

// postdates reports whether the object was written after the origin was collected. Only nodes change often enough to tell.
func (r *record) postdates(o *origin) bool {
	return len(o.names(kindNode)) > 0 && o.version > 0 && r.version > o.version
}

// dropFromLists is for pods and the like, which come and go: a newer list of them replaces an older one.
func (p *pair) dropFromLists() {
	for s := range p.newer.byScope {
		if s.kind != kindNode && s.kind != kindPool && s.kind != kindConfig && len(p.older.byScope[s]) > 0 && p.older.listsAgain(p.newer, s) {
			p.older.forget(s, func(k key) bool { return p.newer.records[k] == nil })
		}
	}
}

// checkSources refuses newer pools that have lost a source, if only the older origin has the configs.
func (p *pair) checkSources() error {
	configs := scope{kind: kindConfig}
	for _, name := range p.newer.names(kindPool) {
		k := key{scope{kind: kindPool}, name}
		before := p.older.records[k]
		if before == nil || p.newer.collected.Has(configs) {
			continue
		}
		now := p.newer.records[k].pool.Target.Sources
		for _, source := range before.pool.Target.Sources {
			if len(now) > 0 && !slices.Contains(now, source) && p.older.records[key{configs, source}] != nil {
				return refusal(ErrTwoTimes, "MachineConfig %s is in %s, and pool %s has lost it in %s. %s", source, p.older.name, name, p.newer.name, newestOnly)
			}
		}
	}
	return nil
}
