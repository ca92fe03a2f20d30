package mco

import (
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/internal/cluster"
)

// ReadNodeReport projects a MachineConfigNode. It returns nil for one that tells of no failure, as nearly all do.
func ReadNodeReport(node *mcfgv1.MachineConfigNode) *cluster.NodeReport {
	conditions := node.Status.Conditions
	r := &cluster.NodeReport{Node: node.Name, Pool: shared(Sanitize(node.Spec.Pool.Name, maxName)), PinnedImages: conditionIfTrue(conditions, string(mcfgv1.MachineConfigNodePinnedImageSetsDegraded))}
	if c := meta.FindStatusCondition(conditions, string(mcfgv1.MachineConfigNodeUpdateDrained)); c != nil &&
		c.Status == metav1.ConditionUnknown && strings.Contains(strings.ToLower(c.Message), "error") {
		r.DrainError = readMessage(c.Message)
	}
	if r.PinnedImages.True {
		r.FailedSets = map[string]string{}
		for _, set := range node.Status.PinnedImageSets {
			if set.LastFailedGenerationError != "" && set.LastFailedGeneration >= set.DesiredGeneration {
				r.FailedSets[shared(Sanitize(set.Name, maxName))] = shared(readMessage(set.LastFailedGenerationError))
			}
		}
	} else if r.DrainError == "" {
		return nil
	}
	return r
}
