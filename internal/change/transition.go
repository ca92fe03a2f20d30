package change

import (
	"maps"
	"slices"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/fault"
	"mcremediation.io/operator/internal/mco"
)

// transition is the way from one pool's merged configs, without the proposal, to a pool's with it.
type transition struct {
	*fault.Pool
	// old is the same pool, or the one that its nodes come from. For a new pool with no nodes, that is the worker pool.
	old      *fault.Pool
	from, to *cluster.Config
	// moves is true if it is only about the Members that leave old for this pool.
	moves bool
}

func (r *review) judgePool(p *fault.Pool) {
	old, isNew := r.predecessor(p.Name), r.before.Pools[p.Name] == nil
	changed := !slices.Equal(old.Sources, p.Sources)
	if !changed && !r.editedPools.Has(p.Name) && slices.Equal(old.Members, p.Members) {
		return
	}
	t := transition{Pool: p, old: old, from: mco.Merge(old.Sources, p.Release), to: mco.Merge(p.Sources, p.Release)}
	moves, sound := r.movesInto(t), true
	if !isNew || len(moves) == 0 {
		sound = r.judgeSelection(t) && (!changed || r.judgeSources(t))
	}
	for _, move := range moves {
		sound = r.judgeSelection(move) && r.judgeSources(move) && sound
	}
	if sound {
		r.addRollout(t)
	}
}

// movesInto returns a transition for each other pool that loses nodes to this one.
func (r *review) movesInto(t transition) []transition {
	arrivals := map[string][]*cluster.Node{}
	for _, n := range t.Members {
		if was := r.before.members.PoolOf(n.Name); was != nil && was.Name != t.Name {
			arrivals[was.Name] = append(arrivals[was.Name], n)
		}
	}
	var moves []transition
	for _, name := range slices.Sorted(maps.Keys(arrivals)) {
		origin, destination := r.before.byName[name], *t.Pool
		pool := *destination.Pool
		pool.Completed = origin.Completed
		destination.Pool, destination.Members, destination.CompletedConfig = &pool, arrivals[name], origin.CompletedConfig
		moves = append(moves, transition{Pool: &destination, old: origin, from: mco.Merge(origin.Sources, r.release), to: t.to, moves: true})
	}
	return moves
}

func (r *review) predecessor(name string) *fault.Pool {
	for _, candidate := range []string{name, mco.WorkerPool} {
		if p := r.before.byName[candidate]; p != nil {
			return p
		}
	}
	return fault.NoPool(r.before.Snapshot)
}
