package invariants

import (
	"cmp"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"mcremediation.io/operator/api/v1alpha1"
)

// policyOf returns the one policy with the best claim to a pool, or nil.
func (s state) policyOf(pool *mcfgv1.MachineConfigPool) *v1alpha1.MCRemediation {
	if pool == nil {
		return nil
	}
	var general, specific []*v1alpha1.MCRemediation
	for _, p := range s.policies {
		switch selector, err := metav1.LabelSelectorAsSelector(&p.Spec.PoolSelector); {
		case err != nil:
		case selector.Empty():
			general = append(general, p)
		case selector.Matches(labels.Set(pool.Labels)):
			specific = append(specific, p)
		}
	}
	claimants := specific
	if len(claimants) == 0 {
		claimants = general
	}
	if len(claimants) != 1 {
		return nil
	}
	return claimants[0]
}

func inForce(p *v1alpha1.MCRemediation) bool {
	return p != nil && p.Spec.Mode != v1alpha1.ModeObserve && len(p.Spec.PauseRequests) == 0
}

// permission is what the policy of a node's pool says of an action. With no policy, it is empty.
func (s state) permission(node string, action v1alpha1.Action) v1alpha1.Permission {
	p := s.policyOf(s.poolOfNode(node))
	if p == nil {
		return ""
	}
	switch actions := p.Spec.Actions; action {
	case v1alpha1.ActionRetargetNode:
		return cmp.Or(actions.RetargetNode, v1alpha1.PermissionAutomatic)
	case v1alpha1.ActionRestoreFiles:
		return cmp.Or(actions.RestoreFiles, v1alpha1.PermissionApprove)
	case v1alpha1.ActionForceReapply:
		return cmp.Or(actions.ForceReapply, v1alpha1.PermissionApprove)
	case v1alpha1.ActionRedoOSUpdate:
		return cmp.Or(actions.RedoOSUpdate, v1alpha1.PermissionApprove)
	case v1alpha1.ActionClearOSTransaction:
		return cmp.Or(actions.ClearOSTransaction, v1alpha1.PermissionApprove)
	case v1alpha1.ActionDeleteBlockingPod:
		return cmp.Or(actions.DeleteBlockingPod, v1alpha1.PermissionApprove)
	default:
		return v1alpha1.PermissionNever
	}
}
