package live

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"mcremediation.io/operator/internal/drain"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
)

const (
	// podPageSize keeps a page of real pods to a few megabytes.
	podPageSize = 250
	// maxResurveyed is the number of namespaces that are read again at a time.
	maxResurveyed = 20
)

// Survey judges every pod that is on a node. It always returns a survey, whose gaps name what the error kept from it.
//
// A list in pages comes from etcd, and costs most servers several times what their cache does. So the pods' metadata
// is read from the cache, a node at a time, and only the few pods that it does not clear are read in full.
func (r *Reader) Survey(ctx context.Context) (*drain.Survey, error) {
	s, budgetsErr := r.startSurvey(ctx)
	err := s.glance(ctx)
	if err == nil {
		err = forEach(ctx, s.Queries(), func(ctx context.Context, _ int, query drain.Query) error { return s.add(ctx, query) })
	}
	return s.Survey, errors.Join(budgetsErr, s.finish(ctx, err, metav1.NamespaceAll))
}

// Resurvey brings a complete survey up to date with the budgets, and reads pods only where those have changed, or a hold may have ended by itself.
// Past a few such namespaces it leaves the rest to the next call, and it leaves a large one to the next Survey.
func (r *Reader) Resurvey(ctx context.Context, earlier *drain.Survey) (*drain.Survey, error) {
	s, err := r.startSurvey(ctx)
	if err != nil {
		return s.Survey, err
	}
	changed := s.ChangedSince(earlier)
	changed = pick.Where(append(changed, pick.Without(earlier.Fleeting(), changed)...), func(namespace string) bool { return !earlier.IsLarge(namespace) })
	changed = changed[:min(len(changed), maxResurveyed)]
	for _, namespace := range changed {
		if err := s.finish(ctx, s.add(ctx, drain.Query{Namespace: namespace}), namespace); err != nil {
			return s.Survey, err
		}
	}
	s.TakeOver(earlier, changed)
	return s.Survey, nil
}

// surveyor fills a survey from several requests at once.
type surveyor struct {
	*drain.Survey
	reader  *Reader
	mu      sync.Mutex
	glanced int
}

func (r *Reader) startSurvey(ctx context.Context) (*surveyor, error) {
	budgets, err := r.budgetsIn(ctx, metav1.NamespaceAll)
	survey := drain.NewSurvey(sorted(budgets))
	survey.Live, survey.BudgetsGap = true, gapOfAny(err)
	return &surveyor{Survey: survey, reader: r}, err
}

func (s *surveyor) glance(ctx context.Context) error {
	nodes, err := newSource("nodes", s.reader.nodes().metadata, metav1.ListOptions{Limit: metadataPageSize},
		afresh(func(*metav1.PartialObjectMetadata) *struct{} { return &struct{}{} })).read(ctx, nil, nil)
	if err != nil {
		return err
	}
	pods := s.reader.clients.metadata.Resource(corev1.SchemeGroupVersion.WithResource("pods"))
	return forEach(ctx, slices.Sorted(maps.Keys(nodes.items)), func(ctx context.Context, _ int, node string) error {
		return stream(ctx, "pods", pods, cachedOn(node), func(metadata *metav1.PartialObjectMetadata) {
			pod := mco.ReadPod(&corev1.Pod{ObjectMeta: metadata.ObjectMeta})
			s.mu.Lock()
			defer s.mu.Unlock()
			s.Glance(pod, s.reader.Clock.Now())
			if s.glanced++; s.glanced%podPageSize == 0 && s.reader.Progress != nil {
				s.reader.Progress("pods", s.glanced)
			}
		})
	})
}

// add reads a whole namespace in pages, and the few pods of a selector from the cache.
func (s *surveyor) add(ctx context.Context, query drain.Query) error {
	added := sets.New[string]() // two selectors can match one pod
	judge := func(pod *corev1.Pod) {
		if !added.Has(pod.Name) {
			added.Insert(pod.Name)
			s.mu.Lock()
			defer s.mu.Unlock()
			s.Add(mco.ReadPod(pod), s.reader.Clock.Now())
		}
	}
	pods := s.reader.clients.core.Pods(query.Namespace)
	if len(query.Selectors) == 0 {
		return stream(ctx, "pods", pods, metav1.ListOptions{Limit: podPageSize}, judge)
	}
	for _, selector := range query.Selectors {
		if err := stream(ctx, "pods", pods, metav1.ListOptions{LabelSelector: selector, ResourceVersion: "0"}, judge); err != nil {
			return err
		}
	}
	return nil
}

// finish notes how the read of the pods ended, and reads the virtual machines if a pod runs one.
func (s *surveyor) finish(ctx context.Context, podsErr error, namespace string) error {
	if s.PodsGap = gapOfAny(podsErr); podsErr != nil || !s.NeedsInstances() {
		return podsErr
	}
	instances := s.reader.clients.dynamic.Resource(mco.InstanceResource).Namespace(namespace)
	err := stream(ctx, mco.InstanceResource.Resource, instances, metav1.ListOptions{Limit: pageSize}, func(object *unstructured.Unstructured) {
		// One of another form is left out, so that its machine counts as not examined.
		var vmi mco.VirtualMachineInstance
		if runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &vmi) == nil {
			s.AddInstance(mco.ReadInstance(&vmi))
		}
	})
	s.InstancesGap = gapOfAny(err)
	return err
}

// stream hands over the objects of a list, and keeps none.
func stream[O object, L runtime.Object](ctx context.Context, resource string, client typedClient[L], selection metav1.ListOptions, use func(O)) error {
	_, err := newSource(resource, client, selection, afresh(func(obj O) *struct{} { use(obj); return nil })).read(ctx, nil, nil)
	return err
}
