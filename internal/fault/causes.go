package fault

import (
	"cmp"
	"slices"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/mco"
)

// Causes lists every cause. Where several fit one subject, the first wins.
var Causes = []v1alpha1.Cause{
	v1alpha1.CauseFIPSDropped, v1alpha1.CauseFIPSAdded, v1alpha1.CauseUnsupportedChange, v1alpha1.CausePathConflict,
	v1alpha1.CauseInvalidConfig, v1alpha1.CauseApplyFailed, v1alpha1.CauseRenderedConfigMissing, v1alpha1.CauseStaleTarget,
	v1alpha1.CauseFileDrift, v1alpha1.CauseOSImageMismatch, v1alpha1.CauseControlPlaneDrift, v1alpha1.CauseDrainBlocked,
	v1alpha1.CauseOSUpdateFailed, v1alpha1.CauseKernelArgumentsMissing, v1alpha1.CauseBootstrapMismatch,
	v1alpha1.CausePoolOverlap, v1alpha1.CauseStalled, v1alpha1.CauseRecovering, v1alpha1.CauseUnknown,
}

// Rank orders findings for a reader: as Causes does, except that what mends itself comes last.
func Rank(cause v1alpha1.Cause) int {
	if cause == v1alpha1.CauseRecovering {
		return len(Causes)
	}
	return slices.Index(Causes, cause)
}

// WorstFirst orders findings for a reader: by cause, and then with the masters first.
func WorstFirst(a, b v1alpha1.Finding) int {
	masters := func(f *v1alpha1.Finding) int {
		if f.Pool == mco.MasterPool {
			return 0
		}
		return 1
	}
	if a.Cause != b.Cause {
		return Rank(a.Cause) - Rank(b.Cause)
	}
	return cmp.Or(masters(&a)-masters(&b), cmp.Compare(a.Pool, b.Pool),
		cmp.Compare(a.Subject.Kind, b.Subject.Kind), cmp.Compare(a.Subject.Name, b.Subject.Name))
}
