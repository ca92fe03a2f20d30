// Package packaging turns config/ into what users install: plain manifests, an OLM bundle and a catalog.
package packaging

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// Names that config/ has.
const (
	Name      = "mcremediation"
	Namespace = "mcremediation"
	// placeholderImage is not published anywhere.
	placeholderImage      = placeholderRepository + ":v0.1.0"
	placeholderRepository = "registry.example/mcremediation"
)

// Release is what varies between builds.
type Release struct {
	// Root is the repository.
	Root string
	// Version is a semantic version without its v.
	Version, Image, BundleImage, DocsURL string
}

func (r Release) build(kustomization string) (resmap.ResMap, error) {
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionLegacy // namespaces and accounts before what needs them
	objects, err := krusty.MakeKustomizer(options).Run(filesys.MakeFsOnDisk(), filepath.Join(r.Root, "config", kustomization))
	if err != nil {
		return nil, fmt.Errorf("building config/%s: %w", kustomization, err)
	}
	return objects, nil
}

// Manifests returns a kustomization under config/ as one file, with the release's image.
func (r Release) Manifests(kustomization string) ([]byte, error) {
	objects, err := r.build(kustomization)
	if err != nil {
		return nil, err
	}
	data, err := objects.AsYaml()
	return r.withImage(data), err
}

var tagOrDigest = regexp.MustCompile(`(:[\w.-]+)?(@.*)?$`)

func (r Release) withImage(data []byte) []byte {
	repository := tagOrDigest.ReplaceAllString(r.Image, "")
	return []byte(strings.NewReplacer(placeholderImage, r.Image, placeholderRepository, repository).Replace(string(data)))
}
