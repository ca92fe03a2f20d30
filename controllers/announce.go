package controllers

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/text"
)

// maxNote is the length at which the API server refuses an event.
const maxNote = 1024

// announce turns a repair's change of status into metrics, a log line and an event.
func (r *Reconciler) announce(before, after *v1alpha1.MCRepair) {
	r.Metrics.RepairChanged(before, after)
	old, status := &before.Status, &after.Status
	reason, message := string(status.Phase), status.Message
	switch {
	case len(status.Steps) > len(old.Steps):
		reason = string(status.Steps[len(status.Steps)-1].Action)
	case status.Finding.Cause != old.Finding.Cause && status.Finding.Cause != "":
		// A repair that only waits for the MCO has the summary as its message.
		message = text.Sentences(string(status.Finding.Cause)+":", status.Finding.Summary, strings.TrimPrefix(message, status.Finding.Summary))
	case status.Phase != old.Phase:
	case status.Reason != old.Reason:
		reason = string(status.Reason)
	default:
		return
	}
	r.log.Info(message, "repair", after.Name, "subject", status.Finding.Subject.String(), "cause", status.Finding.Cause, "phase", status.Phase, "reason", status.Reason)
	kind := corev1.EventTypeNormal
	if status.Phase == v1alpha1.PhaseFailed || status.Phase == v1alpha1.PhaseNeedsHuman || status.Reason == v1alpha1.ReasonUndoFailed {
		kind = corev1.EventTypeWarning
	}
	r.events.Eventf(after, nil, kind, reason, string(status.Reason), "%s", text.Clip(message, maxNote))
}
