package manifest

import (
	"bytes"

	"go.yaml.in/yaml/v3"
)

// mayHaveAliases spares most documents the second parse.
func mayHaveAliases(text []byte) bool { return startsName(text, '&') && startsName(text, '*') }

func startsName(text []byte, mark byte) bool {
	for _, rest, found := bytes.Cut(text, []byte{mark}); found && len(rest) > 0; _, rest, found = bytes.Cut(rest, []byte{mark}) {
		if c := rest[0]; 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '-' {
			return true
		}
	}
	return false
}

// spendAliases works out what a document's aliases would add, without expanding them. The parser's own guard
// counts values only, so it lets one long string be repeated without end.
func (b *Budget) spendAliases(text []byte) error {
	var root yaml.Node
	if err := yaml.Unmarshal(text, &root); err != nil {
		return err
	}
	e := expansion{anchors: map[*yaml.Node]int{}}
	total := e.size(&root)
	if e.added == 0 {
		return nil
	}
	if b.aliasGrowth+e.added > maxAliasGrowth || total > maxObjectSize || total > maxAliasFactor*(total-e.added) {
		return errAliases
	}
	b.aliasGrowth += e.added
	return nil
}

// expansion measures a tree in bytes, with its aliases expanded.
type expansion struct {
	// anchors has the size of each anchored value that has ended.
	anchors map[*yaml.Node]int
	// added is the part of the size that comes from aliases.
	added int
}

func (e *expansion) size(n *yaml.Node) int {
	const (
		// perValue keeps a document that is within maxObjectSize within maxValues too.
		perValue = maxObjectSize / maxValues / 2
		// tooLarge is where sums stop, so that they cannot overflow.
		tooLarge = maxObjectSize + 1
	)
	if n.Kind == yaml.AliasNode {
		size, ended := e.anchors[n.Alias]
		if !ended { // it contains itself
			size = tooLarge
		}
		e.added = min(e.added+size, tooLarge)
		return size + perValue
	}
	size := perValue + len(n.Value)
	for _, child := range n.Content {
		size = min(size+e.size(child), tooLarge)
	}
	if n.Anchor != "" {
		e.anchors[n] = size
	}
	return size
}
