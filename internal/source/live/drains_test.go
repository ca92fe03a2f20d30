package live

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	policyv1beta1 "k8s.io/api/policy/v1beta1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
)

func TestAnOldBudgetKeepsItsSpecAndStatus(t *testing.T) {
	g := NewWithT(t)
	b := readOldBudget(&policyv1beta1.PodDisruptionBudget{
		ObjectMeta: metav1.ObjectMeta{Generation: 2},
		Spec:       policyv1beta1.PodDisruptionBudgetSpec{Selector: &metav1.LabelSelector{}, MaxUnavailable: new(intstr.FromInt32(0))},
		Status:     policyv1beta1.PodDisruptionBudgetStatus{ObservedGeneration: 1, CurrentHealthy: 2, DesiredHealthy: 3, ExpectedPods: 4},
	})
	g.Expect([]int32{b.CurrentHealthy, b.DesiredHealthy, b.ExpectedPods}).To(Equal([]int32{2, 3, 4}))
	g.Expect([]bool{b.NeedsAll, b.Stale, b.Selector.Matches(labels.Set{})}).To(Equal([]bool{true, true, false}))
}

func TestAnErrorThatTheMCOWouldNotGetIsNoRefusal(t *testing.T) {
	for _, err := range []error{
		apierrors.NewTooManyRequests("Too many requests, please try again later.", 1),
		apierrors.NewBadRequest(`admission webhook "old.example.com" does not support dry run`),
		apierrors.NewInternalError(errors.New("etcdserver: request timed out")),
		errors.New("connection refused"),
	} {
		NewWithT(t).Expect(readEviction(err)).To(BeNil(), err.Error())
	}
}
