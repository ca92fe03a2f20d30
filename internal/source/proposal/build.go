package proposal

import (
	"errors"
	"fmt"
	"io"
	"log"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	kubeyaml "sigs.k8s.io/yaml"

	"mcremediation.io/operator/internal/source/manifest"
)

// maxKustomizeReads bounds the builds of bases that each use the next one twice.
const maxKustomizeReads = 200_000

var errTooManyReads = fmt.Errorf("%w: the kustomizations together may read %d files", manifest.ErrLimit, maxKustomizeReads)

// build does what oc kustomize does, and reads the output.
func (r *reader) build(root *kustomization, into *group) error {
	output, err := kustomize(&vettedFiles{FileSystem: filesys.MakeFsOnDisk(), reader: r, root: root})
	if r.kustomizeReads > maxKustomizeReads {
		return errTooManyReads
	} else if err != nil {
		return buildError(err)
	}
	for _, k := range root.closure() {
		for _, f := range k.parts() {
			f.built = true
		}
	}
	patches, edits := patchesOf(root)
	originals, targeted, edited := originals{}, targetedKinds(root), detailsOfEdits(edits)
	for _, built := range output {
		f := r.fileOf(root, built)
		original := originals.find(f, built)
		own := patches[refOf(original).String()]
		if f.excluded && !slices.ContainsFunc(own, func(d draft) bool { return !d.file.excluded }) && !targeted.HasAny("", built.GetKind()) {
			continue
		}
		from := &origin{file: f, kustomization: root.file.path, edits: edits, edited: edited, drafts: append([]draft{{f, original}}, own...)}
		if err := r.readBuilt(built, from, into); err != nil {
			return err
		}
	}
	return nil
}

// patchesOf returns the patches that are written as objects, by kind and name, and where any others are.
func patchesOf(root *kustomization) (patches map[string][]draft, edits []draft) {
	patches = map[string][]draft{}
	for _, k := range slices.Backward(root.closure()) {
		edits = append(edits, draft{k.file, k.root})
		for _, f := range k.patches {
			for _, d := range f.documents {
				if name := refOf(d.Root).String(); d.Root.Kind == yaml.MappingNode {
					patches[name] = append(patches[name], draft{f, d.Root})
				} else {
					edits = append(edits, draft{f, d.Root})
				}
			}
		}
	}
	return patches, edits
}

// targetedKinds returns what the patches with a target, or inline ones, of kustomizations that are not excluded may change. "" stands for any kind.
func targetedKinds(root *kustomization) sets.Set[string] {
	kinds := sets.New[string]()
	for _, k := range root.closure() {
		for _, patch := range slices.Concat(k.spec.Patches, k.spec.PatchesJson6902) { //nolint:staticcheck // people still write it
			switch {
			case k.file.excluded:
			case patch.Target != nil:
				kinds.Insert(patch.Target.Kind)
			case mentionedKind([]byte(patch.Patch)) != "":
				kinds.Insert(mentionedKind([]byte(patch.Patch)))
			}
		}
	}
	return kinds
}

func (r *reader) readBuilt(built *resource.Resource, from *origin, into *group) error {
	text, err := built.MarshalJSON()
	if err != nil {
		return buildError(err)
	}
	for d := range r.limits.Documents(text) {
		if d.Err != nil {
			return d.Err
		}
		if err := r.newScan(into, from).document(d); err != nil {
			return err
		}
	}
	return nil
}

// oneBuild is held during a build, since the library keeps its OpenAPI schema in a global.
var oneBuild sync.Mutex

func kustomize(files *vettedFiles) (output []*resource.Resource, err error) {
	oneBuild.Lock()
	defer oneBuild.Unlock()
	// It logs the value of a variable that it cannot use, which may be a Secret's data.
	defer log.SetOutput(log.Writer())
	log.SetOutput(io.Discard)
	if slices.ContainsFunc(files.root.closure(), func(k *kustomization) bool { return len(k.spec.OpenAPI) > 0 }) {
		openapi.ResetOpenAPI()
		defer openapi.ResetOpenAPI()
	}
	defer func() {
		if recover() != nil { // it panics on some malformed objects
			err = errors.New("kustomize has failed")
		}
	}()
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, files.root.real)
	if err != nil {
		return nil, err
	}
	return resources.Resources(), nil
}

// buildFailures has our words for the library's, which quote whole objects.
var buildFailures = [][2]string{
	{"already registered id", "two of its resources have the same name"},
	{"is not in or below", "it refers to a file outside its own directory"},
	{"cycle detected", "it builds on itself"},
	{"failed to find unique target for patch", "a patch matches no resource, or several"},
	{"no resource matches", "a patch matches no resource"},
	{"missing metadata.name", "a resource has no name"},
	{"already defined", "a key is there twice"},
}

func buildError(err error) error {
	for _, failure := range buildFailures {
		if strings.Contains(err.Error(), failure[0]) {
			return errors.New("kustomize cannot build it: " + failure[1])
		}
	}
	return errors.New("kustomize cannot build it. Run oc kustomize to see why")
}

// vettedFiles gives the library the very bytes that were vetted, within the limits.
type vettedFiles struct {
	filesys.FileSystem
	*reader
	root *kustomization
}

func (v *vettedFiles) ReadFile(name string) ([]byte, error) {
	if v.kustomizeReads++; v.kustomizeReads > maxKustomizeReads {
		return nil, errTooManyReads
	}
	if name == v.root.file.real {
		spec := v.root.spec
		spec.BuildMetadata = append(slices.Clip(spec.BuildMetadata), types.OriginAnnotations)
		return kubeyaml.Marshal(spec)
	}
	if f := v.files[name]; f != nil && f.kept != nil {
		return f.kept.data, f.kept.err
	}
	if isKustomization(name) || !v.Exists(name) || v.IsDir(name) {
		return nil, errAbsent
	}
	// Only the configuration of a built-in plugin names a file that has not been seen.
	below, _ := filepath.Rel(v.root.real, name) // both are absolute
	f := v.fileAt(path.Join(path.Dir(v.root.file.path), filepath.ToSlash(below)), name)
	f.taken = true
	v.markPart(f, v.root.file)
	if v.inspect(f); f.damaged {
		return nil, errAbsent
	}
	return f.kept.data, nil
}

// fileOf returns the file that a resource comes from, or else the kustomization's own.
func (r *reader) fileOf(root *kustomization, built *resource.Resource) *file {
	if from, err := built.GetOrigin(); err == nil && from != nil {
		if f := r.files[realPath(filepath.Join(root.real, from.Path+from.ConfiguredIn))]; f != nil {
			return f
		}
	}
	return root.file
}

// originals has the objects of each file that has been looked at, by kind and name.
type originals map[*file]map[string]map[string]*yaml.Node

// find returns the object in a file that a resource was made from, whose name may have grown since.
func (o originals) find(f *file, built *resource.Resource) *yaml.Node {
	if o[f] == nil {
		o[f] = map[string]map[string]*yaml.Node{}
		for _, d := range f.documents {
			o.add(f, d.Root)
		}
	}
	ofKind, best := o[f][built.GetKind()], ""
	if exact := ofKind[built.GetName()]; exact != nil {
		return exact
	}
	for name := range ofKind {
		if (len(ofKind) == 1 || strings.Contains(built.GetName(), name)) && (len(name) > len(best) || len(name) == len(best) && name < best) {
			best = name
		}
	}
	return ofKind[best]
}

func (o originals) add(f *file, n *yaml.Node) {
	if items, _ := child(n, "items"); items != nil {
		for _, item := range items.Content {
			o.add(f, resolved(item))
		}
	}
	kind := scalar(n, "kind")
	if o[f][kind] == nil {
		o[f][kind] = map[string]*yaml.Node{}
	}
	o[f][kind][scalar(n, "metadata", "name")] = n
}
