package live

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/drain"
	"mcremediation.io/operator/internal/mco"
)

const (
	// podPageSize keeps a page of real pods to a few megabytes.
	podPageSize = 250
	// maxResurveyed is the number of namespaces that are read again at a time.
	maxResurveyed = 20
)

// Survey judges every pod of the cluster, a page at a time. It always returns a survey, whose gaps name what the error kept from it.
func (r *Reader) Survey(ctx context.Context) (*drain.Survey, error) {
	survey, err := r.startSurvey(ctx)
	return survey, errors.Join(err, r.surveyPods(ctx, survey, metav1.NamespaceAll))
}

// Resurvey brings a complete survey up to date with the budgets, and reads pods only where those have changed.
// Past a few such namespaces it leaves the rest to the next call. It does not see a pod that changes no budget.
func (r *Reader) Resurvey(ctx context.Context, earlier *drain.Survey) (*drain.Survey, error) {
	survey, err := r.startSurvey(ctx)
	if err != nil {
		return survey, err
	}
	changed := survey.ChangedSince(earlier)
	changed = changed[:min(len(changed), maxResurveyed)]
	for _, namespace := range changed {
		if err := r.surveyPods(ctx, survey, namespace); err != nil {
			return survey, err
		}
	}
	survey.TakeOver(earlier, changed)
	return survey, nil
}

func (r *Reader) startSurvey(ctx context.Context) (*drain.Survey, error) {
	budgets, err := r.budgetsIn(ctx, metav1.NamespaceAll)
	survey := drain.NewSurvey(sorted(budgets))
	survey.Live, survey.BudgetsGap = true, gapOfAny(err)
	return survey, err
}

// surveyPods also reads the virtual machines, if a pod runs one.
func (r *Reader) surveyPods(ctx context.Context, survey *drain.Survey, namespace string) error {
	count := 0
	judge := func(pod *corev1.Pod) *struct{} {
		survey.Add(mco.ReadPod(pod), r.Clock.Now())
		if count++; count%podPageSize == 0 && r.Progress != nil {
			r.Progress("pods", count)
		}
		return nil
	}
	_, err := newSource("pods", r.clients.core.Pods(namespace), metav1.ListOptions{Limit: podPageSize}, afresh(judge)).read(ctx, nil, nil)
	if survey.PodsGap = gapOfAny(err); err != nil || !survey.NeedsInstances() {
		return err
	}
	instances := r.clients.dynamic.Resource(mco.InstanceResource).Namespace(namespace)
	found, err := newSource(mco.InstanceResource.Resource, instances, metav1.ListOptions{Limit: pageSize}, afresh(readInstance)).read(ctx, nil, nil)
	for _, instance := range found.items {
		survey.AddInstance(instance)
	}
	survey.InstancesGap = gapOfAny(err)
	return err
}

// readInstance returns nil for an object of another form, whose machine then counts as not examined.
func readInstance(object *unstructured.Unstructured) *cluster.Instance {
	var vmi mco.VirtualMachineInstance
	if runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &vmi) != nil {
		return nil
	}
	return mco.ReadInstance(&vmi)
}
