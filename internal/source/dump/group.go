package dump

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// partsOf returns the smallest origins: each tree, and each dump in a loose file. The files without objects join their directory's.
func partsOf(holdings []*holding) (parts []*origin) {
	shared := map[place]*origin{}
	for _, h := range holdings {
		if !h.place.inTree && len(h.records) > 0 {
			parts = append(parts, piecesOf(h)...)
			continue
		}
		at := place{home: h.place.home, inTree: h.place.inTree || h.place.use == clock}
		if shared[at] == nil {
			shared[at] = newOrigin(at.home, at)
			parts = append(parts, shared[at])
		}
		shared[at].note(h)
		shared[at].keepAll(h.records)
	}
	return parts
}

// piecesOf cuts a file where its objects begin to repeat, as they do when dumps have been joined with cat.
func piecesOf(h *holding) (pieces []*origin) {
	for rest := h.records; len(rest) > 0; {
		end := len(rest)
		if len(pieces) < maxCompared {
			end = endOfDump(rest)
		}
		o := newOrigin(h.name, h.place)
		if len(pieces) > 0 {
			o.name = "a later part of " + h.name
		}
		o.joined = h
		o.note(h)
		o.keepAll(rest[:end])
		pieces, rest = append(pieces, o), rest[end:]
	}
	return pieces
}

// endOfDump finds the first repeated object. If the kinds had begun to repeat before it, the next dump starts there.
func endOfDump(records []record) int {
	seen, seenKinds, again := map[key]int{}, sets.New[string](), 0
	for i := range records {
		r := &records[i]
		if !seenKinds.Has(r.kind) {
			again = 0
		} else if again == 0 && r.kind != records[i-1].kind {
			again = i
		}
		if before, repeated := seen[r.key]; repeated && before < again {
			return again
		} else if repeated {
			return i
		}
		seen[r.key] = i
		seenKinds.Insert(r.kind)
	}
	return len(records)
}

// joinNeighbours makes one origin of the parts in a directory, if they have no object in common.
func joinNeighbours(parts []*origin) (origins []*origin) {
	byHome := map[string][]*origin{}
	for _, o := range parts {
		byHome[o.home] = append(byHome[o.home], o)
	}
	for _, home := range slices.Sorted(maps.Keys(byHome)) {
		neighbours := byHome[home]
		if len(neighbours) == 1 || overlap(neighbours) {
			origins = append(origins, neighbours...)
			continue
		}
		all := newOrigin(home, place{home: home})
		for _, o := range neighbours {
			all.absorb(o)
		}
		if named := slices.DeleteFunc(neighbours, func(o *origin) bool { return len(o.records) == 0 }); len(named) == 1 {
			all.name = named[0].name
		}
		origins = append(origins, all)
	}
	return origins
}

func overlap(origins []*origin) bool {
	seen := sets.New[key]()
	for _, o := range origins {
		for k := range o.records {
			if seen.Has(k) {
				return true
			}
			seen.Insert(k)
		}
	}
	return false
}
