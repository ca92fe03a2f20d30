package live

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

// object is an API object of any kind.
type object interface {
	metav1.Object
	runtime.Object
}

// typedClient is what all generated clients have in common. L is the list type.
type typedClient[L runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (L, error)
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

// source is a selection of one kind of object, and the way to reduce each to a T.
type source[T any] struct {
	resource string
	// selection holds the selectors and the page size.
	selection metav1.ListOptions
	// example is a nil pointer of the objects' type.
	example runtime.Object
	list    func(context.Context, metav1.ListOptions) (runtime.Object, error)
	watch   func(context.Context, metav1.ListOptions) (watch.Interface, error)
	// project returns nil for an object of no interest. It may reuse the work in previous, which may be nil.
	project func(obj object, previous *T) *T
	// maxPages is where a read stops with errTooMany, unless it is zero.
	maxPages int64
}

func newSource[O object, L runtime.Object, T any](
	resource string, client typedClient[L], selection metav1.ListOptions, project func(O, *T) *T,
) source[T] {
	var example O
	return source[T]{
		resource:  resource,
		selection: selection,
		example:   example,
		list: func(ctx context.Context, opts metav1.ListOptions) (runtime.Object, error) {
			return client.List(ctx, opts)
		},
		watch: func(ctx context.Context, opts metav1.ListOptions) (watch.Interface, error) {
			opts.LabelSelector, opts.FieldSelector = selection.LabelSelector, selection.FieldSelector
			return client.Watch(ctx, opts)
		},
		project: func(obj object, previous *T) *T { return project(obj.(O), previous) },
	}
}

// upTo returns a source that reads no more than so many objects.
func (s source[T]) upTo(objects int64) source[T] {
	s.maxPages = objects / s.selection.Limit
	return s
}

// afresh adapts a projection that is too cheap to reuse anything.
func afresh[O object, T any](project func(O) *T) func(O, *T) *T {
	return func(obj O, _ *T) *T { return project(obj) }
}

// listing is the projections of a source's objects, by key, at one resource version.
type listing[T any] struct {
	items           map[string]*T
	resourceVersion string
}

// read lists the source, holding one page of full objects at a time. It tells progress, if not nil,
// how many objects it has after each page.
//
// client-go's pager does not serve here: it either gathers every page or hides the resource version.
func (s source[T]) read(ctx context.Context, previous map[string]*T, progress Progress) (listing[T], error) {
	items := make(map[string]*T, len(previous))
	for opts, pages := s.selection, int64(1); ; pages++ {
		page, err := s.list(ctx, opts)
		if err != nil {
			return listing[T]{}, fmt.Errorf("listing %s: %w", s.resource, err)
		}
		position, err := s.projectPage(page, previous, items)
		if err != nil {
			return listing[T]{}, fmt.Errorf("reading a list of %s: %w", s.resource, err)
		}
		if progress != nil {
			progress(s.resource, len(items))
		}
		if position.GetContinue() == "" {
			return listing[T]{items: items, resourceVersion: position.GetResourceVersion()}, nil
		}
		if pages == s.maxPages {
			return listing[T]{items: items}, errTooMany
		}
		opts.Continue, opts.ResourceVersion = position.GetContinue(), ""
	}
}

func (s source[T]) projectPage(page runtime.Object, previous, into map[string]*T) (metav1.ListInterface, error) {
	err := meta.EachListItem(page, func(item runtime.Object) error {
		obj := item.(object)
		key := keyOf(obj)
		if value := s.project(obj, previous[key]); value != nil {
			into[key] = value
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return meta.ListAccessor(page)
}

// keyOf returns the object's name, after its namespace if it has one.
func keyOf(obj metav1.Object) string { return cache.MetaObjectToName(obj).String() }
