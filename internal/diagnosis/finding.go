package diagnosis

import (
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/text"
)

// Finding is a fault together with the steps that would repair it.
// The text of a node's finding does not name the node, so that equal faults can be shown as one.
type Finding struct {
	v1alpha1.Finding `json:",inline"`

	// Steps are Actions, with the objects that each is aimed at.
	Steps []v1alpha1.Step `json:"steps,omitempty"`
	// FollowUps may be needed after Steps. What they are aimed at is known only then.
	FollowUps []v1alpha1.Step `json:"followUps,omitempty"`
	// Escalation is the more disruptive repair, for when Steps have been tried and have failed.
	Escalation []v1alpha1.Step `json:"escalation,omitempty"`
	// Reverted is true if the objects show that Steps were taken before, and that something undid them.
	Reverted bool `json:"reverted,omitempty"`
}

// Report is the whole answer for one snapshot.
type Report struct {
	// Findings has at most one finding for a subject, the worst first.
	Findings []Finding `json:"findings"`
	// Unjudged says what could not be judged, because data was absent or redacted.
	Unjudged []string `json:"unjudged,omitempty"`
	// Members is the pool membership that the findings rest on.
	Members mco.Membership `json:"-"`
}

// Causes lists every cause. Where several fit one subject, the first wins.
var Causes = []v1alpha1.Cause{
	v1alpha1.CauseFIPSDropped, v1alpha1.CauseFIPSAdded, v1alpha1.CauseUnsupportedChange, v1alpha1.CausePathConflict,
	v1alpha1.CauseInvalidConfig, v1alpha1.CauseApplyFailed, v1alpha1.CauseRenderedConfigMissing, v1alpha1.CauseStaleTarget,
	v1alpha1.CauseFileDrift, v1alpha1.CauseOSImageMismatch, v1alpha1.CauseControlPlaneDrift, v1alpha1.CauseDrainBlocked,
	v1alpha1.CauseOSUpdateFailed, v1alpha1.CauseKernelArgumentsMissing, v1alpha1.CauseBootstrapMismatch,
	v1alpha1.CausePoolOverlap, v1alpha1.CauseStalled, v1alpha1.CauseRecovering, v1alpha1.CauseUnknown,
}

// severity orders findings for a reader: as Causes does, except that what mends itself comes last.
func severity(cause v1alpha1.Cause) int {
	if cause == v1alpha1.CauseRecovering {
		return len(Causes)
	}
	return slices.Index(Causes, cause)
}

func found(cause v1alpha1.Cause, summary string, args ...any) *Finding {
	return &Finding{Finding: v1alpha1.Finding{Cause: cause, Summary: fmt.Sprintf(summary, args...)}}
}

func (f *Finding) advise(advice string, args ...any) *Finding {
	f.Advice = text.Sentences(f.Advice, fmt.Sprintf(advice, args...))
	return f
}

func (f *Finding) blame(culprits ...string) *Finding {
	f.Culprits = culprits
	return f
}

// withhold takes the plan away, and says why.
func (f *Finding) withhold(why string, args ...any) *Finding {
	f.Steps, f.FollowUps, f.Escalation = nil, nil, nil
	return f.advise("Nothing is planned: "+why+".", args...)
}

func (f *Finding) began(at time.Time) *Finding {
	if f.Since == nil && !at.IsZero() {
		f.Since = &metav1.Time{Time: at}
	}
	return f
}

// about completes the finding. Its lists are never nil, so that JSON has [] for none.
func (f *Finding) about(kind v1alpha1.SubjectKind, name, pool string) Finding {
	f.Subject, f.Pool = v1alpha1.Subject{Kind: kind, Name: name}, pool
	if kind == v1alpha1.SubjectNode {
		f.Nodes = []string{name}
	}
	f.Nodes, f.Culprits = append([]string{}, f.Nodes...), append([]string{}, f.Culprits...)
	f.Actions = []v1alpha1.Action{}
	for _, step := range f.Steps {
		f.Actions = append(f.Actions, step.Action)
	}
	return *f.advise("See docs/causes.md#%s", strings.ToLower(string(f.Cause)))
}
