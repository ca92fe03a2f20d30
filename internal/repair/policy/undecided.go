package policy

import (
	"slices"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/diagnosis"
)

// Undecided reports whether a pool may lack its finding only because a log has not been read, as after a restart.
// That is no recovery, so it must end neither a repair nor a rejection.
func (j *Judge) Undecided(subject v1alpha1.Subject) bool {
	return subject.Kind == v1alpha1.SubjectPool && j.findings[subject] == nil &&
		slices.ContainsFunc(j.Findings, func(f diagnosis.Finding) bool { return f.Provisional && f.Pool == subject.Name })
}

// AboutToChange reports whether a finding waits for a log that is being read, so that it is too early to call a person for it.
func (j *Judge) AboutToChange(f *diagnosis.Finding) bool {
	return f.Provisional && j.Unread[cluster.PartLogs] == cluster.GapPending
}
