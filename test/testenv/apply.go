package testenv

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Apply applies manifest files, and the YAML and JSON files directly inside directories, as
// [Env.ApplyStream] does. A relative path starts at the repository's root: "config/rbac".
func (e *Env) Apply(ctx context.Context, paths ...string) error {
	for _, path := range paths {
		files, err := manifestFiles(path)
		if err != nil {
			return err
		}
		for _, file := range files {
			if err := e.applyFile(ctx, file); err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
		}
	}
	return nil
}

// ApplyStream applies a stream of YAML or JSON manifests server-side, creating the namespaces
// that they name. Kustomizations are skipped, not evaluated.
func (e *Env) ApplyStream(ctx context.Context, manifests io.Reader) error {
	decoder := yaml.NewYAMLOrJSONDecoder(manifests, 4096)
	for {
		obj := &unstructured.Unstructured{}
		if err := decoder.Decode(&obj.Object); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("reading a manifest: %w", err)
		}
		if len(obj.Object) == 0 || obj.GroupVersionKind().Group == "kustomize.config.k8s.io" {
			continue
		}
		if err := e.applyObject(ctx, obj); err != nil {
			return fmt.Errorf("applying %s %s: %w", obj.GetKind(), obj.GetName(), err)
		}
	}
}

// EnsureNamespace creates a namespace unless it exists.
func (e *Env) EnsureNamespace(ctx context.Context, name string) error {
	return client.IgnoreAlreadyExists(e.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}))
}

func (e *Env) applyObject(ctx context.Context, obj *unstructured.Unstructured) error {
	if namespace := obj.GetNamespace(); namespace != "" {
		if err := e.EnsureNamespace(ctx, namespace); err != nil {
			return err
		}
	}
	return e.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(obj), client.FieldOwner("testenv"), client.ForceOwnership)
}

func (e *Env) applyFile(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return e.ApplyStream(ctx, file)
}

func manifestFiles(path string) (files []string, err error) {
	if !filepath.IsAbs(path) {
		if path, err = RepoPath(path); err != nil {
			return nil, err
		}
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		name := entry.Name()
		if slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)) && name != "kustomization.yaml" {
			files = append(files, filepath.Join(path, name))
		}
	}
	return files, err
}
