package execute

import (
	"context"
	"fmt"
	"reflect"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/drain"
	"mcremediation.io/operator/internal/mco"
)

// deleteBlockingPod deletes one pod, with its normal grace. Its right is in config/delete-pods, and no install has it by default.
type deleteBlockingPod struct{ client client.Client }

func (a deleteBlockingPod) MissingRight(ctx context.Context, step v1alpha1.Step) (string, error) {
	review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{
		ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "delete", Resource: "pods", Namespace: step.Pod.Namespace, Name: step.Pod.Name},
	}}
	switch err := a.client.Create(ctx, review); {
	case apierrors.IsForbidden(err), err == nil && review.Status.Allowed: // where nobody may ask, the deletion itself tells
		return "", nil
	case err != nil:
		return "", err
	}
	return "delete pods in namespace " + step.Pod.Namespace, nil
}

// read returns the step's pod from a quorum read, or nil if it has gone or is going. It lists, since that needs no further right.
func (a deleteBlockingPod) read(ctx context.Context, named *v1alpha1.StepPod) (*corev1.Pod, error) {
	if named == nil || named.UID == "" {
		return nil, failf("The step names no pod.")
	}
	var pods corev1.PodList
	if err := a.client.List(ctx, &pods, client.InNamespace(named.Namespace), client.MatchingFields{"metadata.name": named.Name}); err != nil {
		return nil, fmt.Errorf("reading the pod %s/%s: %w", named.Namespace, named.Name, err)
	}
	if len(pods.Items) == 0 || pods.Items[0].UID != named.UID || pods.Items[0].DeletionTimestamp != nil {
		return nil, nil
	}
	return &pods.Items[0], nil
}

func (a deleteBlockingPod) Begun(ctx context.Context, req Request) (bool, error) {
	pod, err := a.read(ctx, req.Pod)
	return pod == nil && err == nil, err
}

// Apply deletes the pod only as it was judged. A snapshot has its pods from the API server's cache, which can lag.
func (a deleteBlockingPod) Apply(ctx context.Context, req Request) error {
	if req.Begun {
		return nil
	}
	pod, err := a.read(ctx, req.Pod)
	switch {
	case err != nil:
		return err
	case pod == nil:
		return outdatedf("The pod %s/%s has been deleted or replaced since the plan was made. Nothing was deleted.", req.Pod.Namespace, req.Pod.Name)
	case !reflect.DeepEqual(mco.ReadPod(pod), drain.Find(req.Snapshot, req.Pod)):
		return ErrNotYet
	}
	err = a.client.Delete(ctx, pod, client.Preconditions{UID: &pod.UID, ResourceVersion: &pod.ResourceVersion})
	if isRefusal(err) {
		return failf("The pod was not deleted. If the admission policies are from an earlier release, apply the present ones. %v", err)
	}
	return err
}

// Check does not say who deleted the pod: after a restart or a lost answer, nothing tells.
func (deleteBlockingPod) Check(_ context.Context, req Request) (Progress, error) {
	if req.Pod == nil {
		return Progress{}, failf("The step names no pod.")
	}
	return Progress{Done: true, Message: fmt.Sprintf("The pod %s/%s has been deleted.", req.Pod.Namespace, req.Pod.Name)}, nil
}
