package diagnosis

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/fault"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/text"
)

// Finding is a fault together with the steps that would repair it.
// The text of a node's finding does not name the node, so that equal faults can be shown as one.
type Finding struct {
	v1alpha1.Finding

	// Steps are Actions, with the objects that each is aimed at.
	Steps []v1alpha1.Step
	// FollowUps may be needed after Steps. What they are aimed at is known only then.
	FollowUps []v1alpha1.Step
	// Escalation is the more disruptive repair, for when Steps have been tried and have failed.
	Escalation []v1alpha1.Step
	// Reverted is true if the objects show that Steps were taken before, and that something undid them.
	Reverted bool
}

// Report is the whole answer for one snapshot.
type Report struct {
	// Findings has at most one finding for a subject, the worst first.
	Findings []Finding
	// Unjudged says what could not be judged, because data was absent or redacted.
	Unjudged []string
	// Marks has the list of abandoned configs that a node should carry, for each node that carries another.
	Marks map[string][]string
	// Members is the pool membership that the findings rest on.
	Members mco.Membership
}

func found(cause v1alpha1.Cause, summary string, args ...any) *Finding {
	return &Finding{Finding: v1alpha1.Finding{Cause: cause, Summary: fmt.Sprintf(summary, args...)}}
}

// findingOf starts a finding from a fault in the configs. It passes nil through.
func findingOf(f *fault.Fault) *Finding {
	if f == nil {
		return nil
	}
	return &Finding{Finding: v1alpha1.Finding{Cause: f.Cause, Summary: f.Summary, Culprits: f.Culprits, Advice: f.Advice}}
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

// about completes the finding.
func (f *Finding) about(kind v1alpha1.SubjectKind, name, pool string) Finding {
	f.Subject, f.Pool = v1alpha1.Subject{Kind: kind, Name: name}, pool
	if kind == v1alpha1.SubjectNode {
		f.Nodes = []string{name}
	}
	for _, step := range f.Steps {
		f.Actions = append(f.Actions, step.Action)
	}
	f.Finding = fault.Finish(f.Finding)
	return *f
}
