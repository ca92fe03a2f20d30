package installdir

import (
	"errors"

	"github.com/cespare/xxhash/v2"
	"go.yaml.in/yaml/v3"
)

var errShared = errors.New("the value to change is shared through a YAML anchor. Write its aliases out")

// anchors has a hash of each anchored value.
type anchors map[*yaml.Node]uint64

func anchorsOf(documents []*yaml.Node) anchors {
	found := anchors{}
	walk(documents, func(n *yaml.Node) {
		if n.Anchor != "" {
			found[n] = xxhash.Sum64(node{n}.asJSON())
		}
	})
	return found
}

// stillHold reports whether each alias in the edited documents stands for what it did.
func (before anchors) stillHold(documents []*yaml.Node) bool {
	after, hold := anchorsOf(documents), true
	walk(documents, func(n *yaml.Node) {
		if n.Kind == yaml.AliasNode {
			hash, kept := after[n.Alias]
			hold = hold && kept && hash == before[n.Alias]
		}
	})
	return hold
}

func walk(nodes []*yaml.Node, visit func(*yaml.Node)) {
	for _, n := range nodes {
		visit(n)
		walk(n.Content, visit)
	}
}
