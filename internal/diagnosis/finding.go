package diagnosis

import "mcremediation.io/operator/api/v1alpha1"

// Finding is a fault together with the steps that would repair it.
type Finding struct {
	v1alpha1.Finding `json:",inline"`

	// Steps are Actions, with the objects that each is aimed at.
	Steps []v1alpha1.Step `json:"steps,omitempty"`
	// FollowUps may be needed after Steps. What they are aimed at is known only then.
	FollowUps []v1alpha1.Step `json:"followUps,omitempty"`
	// Escalation is the more disruptive repair, for when Steps have been tried and have failed.
	Escalation []v1alpha1.Step `json:"escalation,omitempty"`
}

// Report is the whole answer for one snapshot.
type Report struct {
	// Findings has at most one finding for a subject, the worst first.
	Findings []Finding `json:"findings"`
	// Unjudged says what could not be judged, because data was absent or redacted.
	Unjudged []string `json:"unjudged,omitempty"`
}
