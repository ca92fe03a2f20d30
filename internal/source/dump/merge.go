package dump

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mcremediation.io/operator/internal/mco"
)

// ErrTwoTimes is the error for dumps of one cluster that disagree, if it cannot be told what the cluster is like now.
var ErrTwoTimes = errors.New("the input shows the cluster at different times")

const newestOnly = "Pass only the newest dump"

// maxCompared is how many of the fullest and newest origins each other one is compared with. It keeps the cost linear.
const maxCompared = 16

// merge makes one origin of the files. An object that has been deleted since an older dump does not come back.
func merge(holdings []*holding) (*origin, error) {
	parts := partsOf(holdings)
	if err := checkMarks(holdings); err != nil {
		return nil, err
	}
	if err := checkStrangers(parts); err != nil {
		return nil, err
	}
	origins := joinNeighbours(parts)
	for _, o := range origins {
		o.whole = o.isWhole()
	}
	slices.SortStableFunc(origins, func(a, b *origin) int {
		return cmp.Or(compareBools(b.whole, a.whole), cmp.Compare(len(b.records), len(a.records)), cmp.Compare(a.name, b.name))
	})
	var m merger
	for _, o := range origins {
		if err := m.admit(o); err != nil {
			return nil, err
		}
	}
	all := newOrigin("", place{})
	for _, o := range m.kept {
		all.absorb(o)
	}
	all.notes = m.notes
	return all, nil
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// merger takes the origins one by one, the whole ones first.
type merger struct {
	kept []*origin
	// outdated are the directories of the dumps that have been left out.
	outdated []string
	notes    []string
}

func (m *merger) admit(o *origin) error {
	if !o.whole && slices.ContainsFunc(m.outdated, func(home string) bool { return strings.HasPrefix(o.home, home) }) {
		return nil
	}
	for _, other := range slices.Clone(m.kept[:min(len(m.kept), maxCompared)]) {
		p := compare(other, o)
		outdated, err := p.settle()
		if err != nil {
			return err
		}
		if outdated {
			m.leaveOut(p.older, p.newer)
		}
		if outdated && p.older == o {
			return nil
		}
	}
	m.kept = append(m.kept, o)
	return nil
}

func (m *merger) leaveOut(older, newer *origin) {
	m.kept = slices.DeleteFunc(m.kept, func(o *origin) bool { return o == older })
	m.notes = append(m.notes, mco.Sanitize(fmt.Sprintf("%s is left out, since %s is a newer dump of the same cluster", older.name, newer.name), 2*maxMessage))
	if below := older.home + "/"; !strings.HasPrefix(newer.home+"/", below) && len(m.outdated) < maxCompared {
		m.outdated = append(m.outdated, below)
	}
}
