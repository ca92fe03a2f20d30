package plan

import (
	"encoding/json"
	"fmt"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/text"
)

// ID identifies a repair's plan. It cannot be guessed before the repair exists, and never comes back once the plan has changed.
func ID(r *v1alpha1.MCRepair) string {
	if r.Status.Plan == nil {
		return ""
	}
	plan, _ := json.Marshal(r.Status.Plan) // strings and booleans always encode
	// The letter keeps YAML from reading an ID as a number.
	return "p" + text.Digest(fmt.Sprint(r.UID, r.Status.PlanRevision, r.Status.Finding.Cause, string(plan)))
}

// StepID identifies one of the steps that a repair has begun. It is a DNS label.
func StepID(r *v1alpha1.MCRepair, index int) string {
	return fmt.Sprintf("%s-%d", text.Digest(string(r.UID)), index+1)
}
