package policy

import (
	"time"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/mco"
)

// askAgain is how soon a right that was missing is looked for again. No watch tells of a grant.
const askAgain = 15 * time.Second

// MissingRight is an optional right that a subject's plan needs, and that the repairer is not known to have.
type MissingRight struct {
	Action v1alpha1.Action
	// To completes "the right to". It is empty if Err kept the API server from answering.
	To  string
	Err error
}

// hasRights comes before the approval, so that nobody approves in vain and no attempt is spent.
func (j *Judge) hasRights(c Case) Decision {
	const maxError = 300
	switch right, missing := j.MissingRights[c.Finding.Subject]; {
	case !missing:
		return Decision{}
	case right.Err != nil:
		return wait(v1alpha1.ReasonStarting, "Asking whether the plan's rights are granted has failed: %s", mco.Sanitize(right.Err.Error(), maxError)).until(j.Now.Add(askAgain))
	default:
		return handOver(v1alpha1.ReasonRightMissing, "%s needs the right to %s. To grant the operator its optional ClusterRole, run: oc apply -f %s. "+
			"Or repair with the rights of a person who has it: oc mcr repair --beside-operator node/%s",
			right.Action, right.To, action.Of(right.Action).OptionalRole, c.Finding.Subject.Name).until(j.Now.Add(askAgain))
	}
}
