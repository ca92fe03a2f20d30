package live

import (
	"context"
	"fmt"
	"maps"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"

	"mcremediation.io/operator/internal/cluster"
)

const (
	metadataPageSize = 250
	// maxGets is the number of changed objects past which it is cheaper to list them all.
	maxGets = 100
)

// revision identifies one state of one object.
type revision struct {
	uid             types.UID
	resourceVersion string
}

// incremental is a cluster-scoped source so large that it pays to fetch only what has changed.
type incremental[T any] struct {
	source     source[T]
	metadata   metadata.ResourceInterface
	get        func(ctx context.Context, name string) (object, error)
	revisionOf func(*T) revision
}

func (r *Reader) nodes() incremental[cluster.Node] {
	return incremental[cluster.Node]{
		source:   r.sources.nodes,
		metadata: r.clients.metadata.Resource(corev1.SchemeGroupVersion.WithResource(r.sources.nodes.resource)),
		get: func(ctx context.Context, name string) (object, error) {
			return r.clients.core.Nodes().Get(ctx, name, metav1.GetOptions{})
		},
		revisionOf: func(node *cluster.Node) revision { return revision{node.UID, node.ResourceVersion} },
	}
}

func (r *Reader) configs() incremental[cluster.Config] {
	return incremental[cluster.Config]{
		source:   r.sources.configs,
		metadata: r.clients.metadata.Resource(mcfgv1.GroupVersion.WithResource(r.sources.configs.resource)),
		get: func(ctx context.Context, name string) (object, error) {
			return r.clients.mcfg.MachineConfigs().Get(ctx, name, metav1.GetOptions{})
		},
		revisionOf: func(config *cluster.Config) revision { return revision{config.UID, config.ResourceVersion} },
	}
}

// read returns the current projections, taking from known those that are still current.
func (b incremental[T]) read(ctx context.Context, known map[string]*T, progress Progress) (map[string]*T, error) {
	if len(known) > 0 {
		items, changed, err := b.compare(ctx, known)
		if err != nil {
			return nil, err
		}
		if len(changed) <= maxGets {
			fetched, err := b.fetch(ctx, changed, known)
			maps.Copy(items, fetched)
			return items, err
		}
	}
	all, err := b.source.read(ctx, known, progress)
	return all.items, err
}

// compare divides the objects that now exist into those that are known as they are and the rest.
func (b incremental[T]) compare(ctx context.Context, known map[string]*T) (current map[string]*T, changed []string, err error) {
	revisions, err := newSource(b.source.resource, b.metadata, metav1.ListOptions{Limit: metadataPageSize},
		afresh(func(obj *metav1.PartialObjectMetadata) *revision { return &revision{obj.UID, obj.ResourceVersion} }),
	).read(ctx, nil, nil)
	if err != nil {
		return nil, nil, err
	}
	current = make(map[string]*T, len(revisions.items))
	for name, latest := range revisions.items {
		if item := known[name]; item != nil && b.revisionOf(item) == *latest {
			current[name] = item
		} else {
			changed = append(changed, name)
		}
	}
	return current, changed, nil
}

// fetch gets the named objects, leaving out those that do not exist.
func (b incremental[T]) fetch(ctx context.Context, names []string, previous map[string]*T) (map[string]*T, error) {
	return gather(ctx, names, func(ctx context.Context, name string) (map[string]*T, error) {
		obj, err := b.get(ctx, name)
		if apierrors.IsNotFound(err) {
			return nil, nil
		} else if err != nil {
			return nil, fmt.Errorf("getting %s %q: %w", b.source.resource, name, err)
		}
		return map[string]*T{name: b.source.project(obj, previous[name])}, nil
	})
}
