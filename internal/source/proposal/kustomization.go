package proposal

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	kubeyaml "sigs.k8s.io/yaml"

	"mcremediation.io/operator/internal/source/manifest"
	"mcremediation.io/operator/internal/verdict"
)

// kustomization is a directory that has one, with all that it refers to. The library fetches whatever
// a kustomization names, and has no switch for that, so each is vetted here before it gets there.
type kustomization struct {
	file *file
	// real is the real path of the directory.
	real string
	spec types.Kustomization
	root *yaml.Node

	bases []*kustomization
	// These are the files that it reads. The embedded ones go into a ConfigMap or a Secret, and settings tell kustomize how to work.
	resources, patches, plugins, embedded, settings []*file
	// roots are the kustomizations that have it in their build, and are in no other's.
	roots []*kustomization
	// used is true if another one refers to it.
	used bool
	// unreadable is true if there is no telling what it refers to, and mentionsNodes if its own text may make an object that changes one.
	unreadable, mentionsNodes bool
	// obstacle says why it cannot be built here, and at which line.
	obstacle     error
	obstacleLine int
}

func isKustomization(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(name))
}

// kustomizationIn returns that of a directory, or nil. dir is how the user knows the directory.
func (r *reader) kustomizationIn(dir, realDir string) *kustomization {
	if k, known := r.kustomizations[realDir]; known {
		return k
	}
	var k *kustomization
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if _, err := os.Lstat(filepath.Join(realDir, name)); err != nil {
			continue
		}
		f := r.fileAt(path.Join(dir, name), realPath(filepath.Join(realDir, name)))
		if f.taken = true; k == nil {
			k = &kustomization{file: f, real: realDir}
		} else {
			k.block(errors.New("its directory has a second kustomization file"), 0)
		}
	}
	if r.kustomizations[realDir] = k; k != nil {
		r.readKustomization(k)
	}
	return k
}

func (k *kustomization) block(err error, line int) {
	if k.obstacle == nil {
		k.obstacle, k.obstacleLine = err, line
	}
}

// blockAt blocks it at the line that has a value.
func (k *kustomization) blockAt(err error, value string) {
	line := 0
	if n := search(k.root, "", skipNothing, func(n *yaml.Node, _ string) bool {
		return n.Kind == yaml.ScalarNode && strings.HasSuffix(n.Value, value)
	}); n != nil {
		line = n.Line
	}
	k.block(err, line)
}

func (r *reader) readKustomization(k *kustomization) {
	text, err := textOf(r.keep(k.file))
	for d := range r.limits.Documents(text) {
		err, k.root = cmp.Or(err, d.Err), cmp.Or(k.root, d.Root)
	}
	if err == nil && k.spec.Unmarshal(text) != nil {
		err = errors.New("it is not a valid kustomization. Run oc kustomize to see why")
	}
	if err != nil {
		k.unreadable = true
		k.block(err, manifest.LineOf(err))
		return
	}
	k.spec.FixKustomization()
	k.mentionsNodes = mentionsNodes(text)
	if len(k.spec.HelmCharts) > 0 {
		_, line := follow(k.root, "helmCharts")
		k.block(errors.New("it has a Helm chart, and no program is run. "+buildFirst), line)
	}
	for _, name := range slices.Concat(k.spec.Resources, k.spec.Components) {
		r.addResource(k, name)
	}
	r.addPatches(k)
	for _, name := range settingsOf(&k.spec) {
		k.settings = r.appendPart(k.settings, k, name)
	}
	for _, name := range embeddedBy(&k.spec) {
		k.embedded = r.appendPart(k.embedded, k, name)
	}
	for _, f := range k.embedded {
		f.taken = !f.named // since the build does not judge it
	}
	for _, plugin := range slices.Concat(k.spec.Generators, k.spec.Transformers, k.spec.Validators) {
		r.vetPlugin(k, plugin)
	}
}

const buildFirst = "Check the output of kustomize build, with -f -"

var (
	// remote matches all that the library would take for a URL or a Git repository.
	remote    = regexp.MustCompile(`(?i)^(git::|https?:|[a-z][a-z0-9+.-]*://|[a-z][a-z0-9-]*@|github\.com[/:])`)
	errRemote = errors.New("it has a remote base or file, and nothing is fetched. " + buildFirst)
	errPlugin = errors.New("it has a plugin, and no program is run. " + buildFirst)
	// errAbsent is the only obstacle that leaves no doubt about what the rest of a kustomization means.
	errAbsent = errors.New("it lists a file, or a directory with a kustomization, that is not there")
)

func (k *kustomization) resolve(name string) (shown, target string) {
	if filepath.IsAbs(name) {
		return name, realPath(name)
	}
	return path.Join(path.Dir(k.file.path), name), realPath(filepath.Join(k.real, name))
}

func (r *reader) addResource(k *kustomization, name string) {
	shown, target := k.resolve(name)
	if remote.MatchString(name) || !isDirectory(target) {
		k.resources = r.appendPart(k.resources, k, name)
	} else if base := r.kustomizationIn(shown, target); base == nil {
		k.blockAt(errAbsent, name)
	} else {
		// One that is excluded does not stand in for its bases.
		k.bases, base.used = append(k.bases, base), base.used || !k.file.excluded
	}
}

func (r *reader) appendPart(parts []*file, k *kustomization, name string) []*file {
	if name == "" {
		return parts
	}
	if remote.MatchString(name) {
		k.obstacle = nil // this one matters more than any other
		k.blockAt(errRemote, name)
		return parts
	}
	shown, target := k.resolve(name)
	if info, err := os.Stat(target); err != nil || info.IsDir() {
		k.blockAt(errAbsent, name)
		return parts
	}
	part := r.fileAt(shown, target)
	part.taken = true
	return append(parts, part)
}

func isInline(entry string) bool {
	return strings.Contains(entry, "\n") || strings.Contains(entry, ": ")
}

func (r *reader) addPatches(k *kustomization) {
	patches := slices.Concat(k.spec.Patches, k.spec.PatchesJson6902) //nolint:staticcheck // people still write it
	for _, entry := range k.spec.PatchesStrategicMerge {             //nolint:staticcheck // and this
		if isInline(string(entry)) && !remote.MatchString(string(entry)) {
			patches = append(patches, types.Patch{Patch: string(entry)})
		} else {
			patches = append(patches, types.Patch{Path: string(entry)})
		}
	}
	for _, patch := range patches {
		k.patches = r.appendPart(k.patches, k, patch.Path)
		for d := range r.limits.Documents([]byte(patch.Patch)) {
			if errors.Is(d.Err, manifest.ErrLimit) {
				k.blockAt(d.Err, patch.Patch)
			}
		}
	}
}

func settingsOf(spec *types.Kustomization) []string {
	names := slices.Concat(spec.Crds, spec.Configurations, []string{spec.OpenAPI["path"]})
	for _, replacement := range spec.Replacements {
		names = append(names, replacement.Path)
	}
	return names
}

func embeddedBy(spec *types.Kustomization) (names []string) {
	var generators []types.GeneratorArgs
	for _, g := range spec.ConfigMapGenerator {
		generators = append(generators, g.GeneratorArgs)
	}
	for _, g := range spec.SecretGenerator {
		generators = append(generators, g.GeneratorArgs)
	}
	for _, g := range generators {
		names = append(names, g.EnvSources...)
		for _, source := range g.FileSources {
			names = append(names, source[strings.Index(source, "=")+1:])
		}
	}
	return names
}

var url = regexp.MustCompile(`(?i)["=]https?:`)

// vetPlugin allows only the library's own, and only those that name no URL.
func (r *reader) vetPlugin(k *kustomization, entry string) {
	text := []byte(entry)
	if !isInline(entry) || remote.MatchString(entry) {
		parts := r.appendPart(nil, k, entry)
		if len(parts) == 0 {
			k.obstacle = nil
			k.blockAt(errPlugin, entry)
			return
		}
		var err error
		if text, err = textOf(r.keep(parts[0])); err != nil {
			k.blockAt(errPlugin, entry)
		}
		k.plugins = append(k.plugins, parts[0])
	}
	for d := range r.limits.Documents(text) {
		plain, err := kubeyaml.YAMLToJSON(d.JSON)
		if d.Err != nil || err != nil || scalar(d.Root, "apiVersion") != "builtin" || strings.HasPrefix(kindOf(d.Root), "Helm") {
			k.blockAt(fmt.Errorf("it has the plugin %s, and no program is run. %s", kindOf(d.Root), buildFirst), entry)
		} else if url.Match(plain) {
			k.blockAt(errRemote, entry)
		}
	}
}

// closure returns it and all that it builds on, each once.
func (k *kustomization) closure() []*kustomization {
	all, seen := []*kustomization{k}, map[*kustomization]bool{k: true}
	for i := 0; i < len(all); i++ {
		for _, base := range all[i].bases {
			if !seen[base] {
				all, seen[base] = append(all, base), true
			}
		}
	}
	return all
}

func (k *kustomization) parts() []*file {
	return slices.Concat(k.resources, k.patches, k.plugins, k.embedded, k.settings)
}

func (k *kustomization) hasPlugins() bool {
	return len(k.spec.Generators)+len(k.spec.Transformers)+len(k.spec.Validators) > 0
}

// onlyLists reports whether it leaves its resources as they are.
func (k *kustomization) onlyLists() bool {
	rest := k.spec
	rest.TypeMeta, rest.MetaData, rest.Resources = types.TypeMeta{}, nil, nil
	return !k.unreadable && reflect.DeepEqual(rest, types.Kustomization{})
}

func (k *kustomization) at(line int) verdict.Source { return k.file.at(line) }

// ownerOf returns the nearest kustomization above a file, within the request. A file that the request names has none.
func (r *reader) ownerOf(f *file) *kustomization {
	if f.named || len(r.kustomizations) == 0 {
		return nil
	}
	for dir := filepath.Dir(f.real); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if k := r.kustomizations[dir]; k != nil && !k.file.excluded && (r.directories.Has(dir) || r.named.Has(dir)) {
			return k
		}
	}
	return nil
}
