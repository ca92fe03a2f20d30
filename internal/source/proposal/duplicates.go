package proposal

import (
	"fmt"

	"go.yaml.in/yaml/v3"

	"mcremediation.io/operator/internal/change"
	"mcremediation.io/operator/internal/source/manifest"
)

// repeatedKey returns the first key that a mapping has twice, in both places.
func repeatedKey(n *yaml.Node) (first, second *yaml.Node) {
	seen := map[string]*yaml.Node{}
	for key := range pairs(n) {
		if seen[key.Value] != nil && key.Tag != "!!merge" {
			return seen[key.Value], key
		}
		seen[key.Value] = key
	}
	return nil, nil
}

// withRepeatedKey returns the first mapping that has a key twice, if any.
func withRepeatedKey(root *yaml.Node) *yaml.Node {
	return search(root, "", skipNothing, func(n *yaml.Node, _ string) bool {
		first, _ := repeatedKey(n)
		return first != nil
	})
}

// refusesJoined reports a duplicate key in a document that bears on nodes. It returns true if there is no telling
// the document's objects apart. Otherwise the document can still be judged as oc would send it.
func (r *reader) refusesJoined(f *file, d manifest.Document) bool {
	mapping := withRepeatedKey(d.Root)
	if mapping == nil || mentionedKind(d.Text) == "" {
		return false
	}
	first, second := repeatedKey(mapping)
	if count(mapping, "kind") > 1 && count(mapping, "metadata") > 1 {
		r.invalid(change.Ref{}, f.at(second.Line),
			fmt.Sprintf("A second object starts on line %d with nothing to part it from the first, so the first would be lost without a word.", second.Line),
			"Put a line of --- between the objects, or in a list start each with a dash.")
		return true
	}
	r.repeated(refOf(d.Root), f, first, second)
	return false
}

func (r *reader) repeated(ref change.Ref, f *file, first, second *yaml.Node) {
	r.invalid(ref, f.at(second.Line),
		fmt.Sprintf("The key %s is on line %d and again on line %d. Only the last would count.", field{second.Value}, first.Line, second.Line),
		"Join the two, or remove one.")
}

func count(mapping *yaml.Node, name string) (times int) {
	for key := range pairs(mapping) {
		if key.Value == name {
			times++
		}
	}
	return times
}
