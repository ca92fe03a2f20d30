package live

import (
	"context"
	"errors"
	"slices"
	"strings"

	policyv1 "k8s.io/api/policy/v1"
	policyv1beta1 "k8s.io/api/policy/v1beta1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

const (
	// maxEvictions is the number of pods whose eviction is tried.
	maxEvictions = 50
	// parallelEvictions allows for a webhook that takes its ten seconds to fail.
	parallelEvictions = 10
	maxRefusal        = 2000
)

// evictions asks the API server what it would say to the eviction of each pod that a slow drain has left.
func (r *Reader) evictions() inquiry {
	return lookup[podName, *cluster.Eviction]{
		limit: maxEvictions, parallel: parallelEvictions,
		questions: func(s *cluster.Snapshot) (names []podName) {
			overdue, _ := leftToEvict(s)
			for _, pod := range overdue {
				names = append(names, nameOf(pod))
			}
			return names
		},
		ask: func(ctx context.Context, pod podName) (*cluster.Eviction, error) {
			return readEviction(r.evictDry(ctx, pod)), nil
		},
		add: func(s *cluster.Snapshot, pod podName, answer *cluster.Eviction) {
			if answer != nil {
				cluster.Put(&s.Evictions, pod.String(), *answer)
			}
		},
	}
}

func (r *Reader) evictDry(ctx context.Context, pod podName) error {
	name := metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name}
	// Webhooks learn of the dry run from the query. The body repeats it, for those that look only there.
	options := &metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}
	send := func(client rest.Interface, eviction runtime.Object) error {
		return client.Post().AbsPath("/api/v1").
			Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("eviction").
			Param("dryRun", metav1.DryRunAll).
			MaxRetries(0). // a budget's refusal asks for another try
			Body(eviction).Do(ctx).Error()
	}
	err := send(r.clients.policy.RESTClient(), &policyv1.Eviction{ObjectMeta: name, DeleteOptions: options})
	if apierrors.IsBadRequest(err) && strings.Contains(err.Error(), `no kind "Eviction" is registered`) { // OpenShift 4.6 to 4.8
		return send(r.clients.oldPolicy.RESTClient(), &policyv1beta1.Eviction{ObjectMeta: name, DeleteOptions: options})
	}
	return err
}

// readEviction returns nil for an answer that the MCO's own eviction need not get: that the user lacks the right,
// that the server is busy, that the pod has gone, or that a webhook allows no dry run. The status codes do not tell them apart.
func readEviction(err error) *cluster.Eviction {
	if err == nil {
		return &cluster.Eviction{Allowed: true}
	}
	var refusal *apierrors.StatusError
	if !errors.As(err, &refusal) {
		return nil
	}
	message := refusal.ErrStatus.Message
	signs := []string{
		"disruption budget", "more than one PodDisruptionBudget", "poddisruptionbudget.policy ",
		"denied the request", "failed calling webhook", "ValidatingAdmissionPolicy '",
	}
	if !slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(message, sign) }) {
		return nil
	}
	if cause, found := apierrors.StatusCause(err, policyv1.DisruptionBudgetCause); found {
		message += " " + cause.Message
	}
	return &cluster.Eviction{Refusal: mco.Sanitize(message, maxRefusal)}
}
