package main

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/internal/text"
)

const database = "postgres"

// databaseNodes has only one worker, since nothing here would replace an evicted replica before the next worker's drain.
var databaseNodes = []string{"worker-0", "master-0"}

func (s *stage) runDatabase(ctx context.Context) error {
	s.timeline.say("developer", "runs "+database+" on "+text.List(databaseNodes))
	return s.sim.RunWorkload(ctx, metav1.NamespaceDefault, database, databaseNodes...)
}

func (s *stage) untilCounted(budget *policyv1.PodDisruptionBudget) step {
	return func(ctx context.Context) error {
		return wait.PollUntilContextTimeout(ctx, pollInterval, patience, true, func(ctx context.Context) (bool, error) {
			err := s.Client.Get(ctx, client.ObjectKeyFromObject(budget), budget)
			return int(budget.Status.CurrentHealthy) == len(databaseNodes), err
		})
	}
}

func (s *stage) untilCordoned(name string) step {
	return s.until(name+" is cordoned", func(now *scene) bool {
		return slices.ContainsFunc(now.nodes.Items, func(node corev1.Node) bool { return node.Name == name && node.Spec.Unschedulable })
	})
}

func (s *stage) timeOutDrain(name string) step {
	return func(context.Context) error {
		s.timeline.say("simulation", "lets an hour pass in the drain of "+name)
		s.sim.TimeOutDrain(name)
		return nil
	}
}

// relax runs the command that the finding gives.
func (s *stage) relax(budget *policyv1.PodDisruptionBudget) step {
	return func(ctx context.Context) error {
		s.timeline.say("administrator", "lets "+s.nameOf(budget)+" spare one replica")
		return s.Client.Patch(ctx, budget, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"minAvailable":null,"maxUnavailable":1}}`)))
	}
}
