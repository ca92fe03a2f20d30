package proposal

import (
	"bytes"
	"errors"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"mcremediation.io/operator/internal/change"
	"mcremediation.io/operator/internal/source/manifest"
	"mcremediation.io/operator/internal/verdict"
)

// buildKustomizations builds those that the request names, and those below it that no other builds on.
func (r *reader) buildKustomizations() (built []*group) {
	var found []*kustomization
	for _, f := range r.found {
		if isKustomization(f.path) && !f.excluded {
			if k := r.kustomizationIn(path.Dir(f.path), realPath(filepath.Dir(filepath.FromSlash(f.path)))); k != nil {
				found = append(found, k)
			}
		}
	}
	for _, k := range found {
		if (!k.used || r.named.Has(k.real) || k.isForACluster()) && !slices.Contains(k.roots, k) {
			built = append(built, r.readRoot(k))
		}
	}
	for _, k := range found {
		if len(k.roots) == 0 { // only a cycle has no root
			built = append(built, r.readRoot(k))
		}
	}
	for _, g := range built {
		r.accountForParts(g.kustomization)
	}
	return built
}

// sharedNames are what people call a directory among the clusters' own that is only built on.
var sharedNames = regexp.MustCompile(`(?i)(^|[-_.])(bases?|common|shared|defaults?|templates?|all)([-_.]|$)|^_`)

// isForACluster reports whether it is one of a family, and so applied even if another of them builds on it.
func (k *kustomization) isForACluster() bool {
	return slices.Contains(familyDirectories, filepath.Base(filepath.Dir(k.real))) && !sharedNames.MatchString(filepath.Base(k.real)) && k.spec.Kind != types.ComponentKind
}

func (r *reader) readRoot(root *kustomization) *group {
	g, closure := &group{kustomization: root}, root.closure()
	bears, damaged := false, false
	var blocked []*kustomization
	for _, k := range closure {
		k.roots = append(k.roots, root)
		r.inspectParts(k)
		bears = bears || k.bears()
		damaged = damaged || slices.ContainsFunc(k.parts(), func(f *file) bool { return f.damaged })
		if k.obstacle != nil {
			blocked = append(blocked, k)
		}
	}
	switch {
	case !bears && !damaged && !slices.ContainsFunc(blocked, func(k *kustomization) bool { return !errors.Is(k.obstacle, errAbsentData) }):
		return g
	case len(blocked) > 0:
		for _, k := range blocked {
			source := k.at(k.obstacleLine)
			source.Kustomization = root.file.path
			r.outcome.CannotJudge(k.obstacle.Error(), source)
		}
	case damaged:
		r.outcome.CannotJudge("it cannot be built until its files can be read", root.at(0))
	case root.spec.Kind == types.ComponentKind:
		r.outcome.CannotJudge("it is a component that none of these kustomizations uses. Check one that does", root.at(0))
		return g
	default:
		r.reportRepeatedKeys(closure)
		err := r.build(root, g)
		if err == nil {
			return g
		}
		r.outcome.CannotJudge(err.Error(), root.at(0))
	}
	r.readUnbuilt(closure, g)
	return g
}

// reportRepeatedKeys is for what kustomize would drop without a word, such as the first of two lists of patches.
func (r *reader) reportRepeatedKeys(closure []*kustomization) {
	for _, k := range closure {
		if first, second := repeatedKey(withRepeatedKey(k.root)); first != nil && !k.file.excluded {
			r.repeated(change.Ref{}, k.file, first, second)
		}
	}
}

// readUnbuilt keeps one bad file from hiding the rest, where kustomize would pass them on unchanged.
func (r *reader) readUnbuilt(closure []*kustomization, into *group) {
	if slices.ContainsFunc(closure, func(k *kustomization) bool {
		return !k.onlyLists() || k.obstacle != nil && !errors.Is(k.obstacle, errAbsent)
	}) {
		return
	}
	for _, k := range closure {
		for _, f := range k.resources {
			if f.damaged || f.excluded {
				continue
			}
			f.built = true
			for _, d := range f.documents {
				if r.newScan(into, &origin{file: f}).document(d) != nil {
					return
				}
			}
		}
	}
}

// bears reports whether building it could give something that changes a node.
func (k *kustomization) bears() bool {
	return k.hasPlugins() || k.mentionsNodes || slices.ContainsFunc(k.parts(), func(f *file) bool { return f.bears })
}

func mentionsNodes(text []byte) bool {
	return bytes.Contains(text, []byte(groupMCO+"/v")) || bytes.Contains(text, []byte(groupPolicy+"/v")) || mentionedKind(text) != ""
}

func (r *reader) inspectParts(k *kustomization) {
	for _, f := range slices.Concat(k.resources, k.patches) {
		r.inspect(f)
	}
	for _, f := range slices.Concat(k.plugins, k.embedded) {
		if text, err := textOf(r.keep(f)); err == nil && !f.inspected {
			f.bears = mentionedKind(text) != ""
		}
	}
	for _, f := range k.settings {
		_, _ = r.keep(f) // the build gets any error
	}
}

// inspect parses a manifest of a kustomization, for what would not show in the output: its lines, its duplicate keys, and its size.
func (r *reader) inspect(f *file) {
	if f.inspected {
		return
	}
	f.inspected = true
	text, err := textOf(r.keep(f))
	if err != nil {
		r.damage(f, err, 0)
	}
	f.bears = mentionsNodes(text)
	for d := range r.limits.Documents(text) {
		switch {
		case d.Err != nil:
			r.damage(f, d.Err, d.Line)
		case !f.excluded && r.refusesJoined(f, d):
			f.damaged = true
		default:
			f.documents = append(f.documents, d)
			o := object{}.of(d.Root, d.JSON)
			f.bears = f.bears || changesNodes(d.Root) || manifest.Misspelt(o.manifest()) != nil
		}
	}
	if !f.bears { // only a JSON patch may matter all the same
		f.documents = slices.DeleteFunc(f.documents, func(d manifest.Document) bool { return d.Root.Kind != yaml.SequenceNode })
	}
}

func (r *reader) damage(f *file, err error, line int) {
	if f.damaged = true; !f.excluded {
		r.refuse(f, err, line)
	}
}

// accountForParts gives a verdict to the files of a kustomization that its output has not given one.
func (r *reader) accountForParts(root *kustomization) {
	for _, k := range root.closure() {
		for _, f := range append(k.parts(), k.file) {
			switch {
			case f.excluded || f == root.file || !f.taken:
			case f.bears && !f.inspected && slices.Contains(k.embedded, f):
				r.outcome.CannotJudge(k.file.path+" puts it into a ConfigMap or a Secret. Give the file to -f to have it judged", f.at(0))
			case f.bears && !f.built && !f.damaged && r.outcome.File(root.file.path).Verdict != verdict.Unrelated:
				f.built = true // so that it is named once
				r.outcome.CannotJudge("it is a part of "+root.file.path+", which was not built", f.at(0))
			case f.bears || f.built && len(f.documents) > 0 || f == k.file && k.bears():
				r.markPart(f, root.file)
			}
		}
	}
}
