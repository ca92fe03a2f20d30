package change

import (
	"maps"
	"slices"

	"mcremediation.io/operator/internal/disruption"
)

// judgeSettings looks for an action that the API server would refuse, since no cost can rest on that.
func (r *review) judgeSettings() {
	if r.Settings == nil {
		return
	}
	policy := r.Settings.Policy
	rules := slices.Concat(slices.Collect(maps.Values(policy.Files)), slices.Collect(maps.Values(policy.Units)))
	if !slices.ContainsFunc(slices.Concat(append(rules, policy.SSHKey)...), disruption.Malformed) {
		return
	}
	r.cannotJudge(nil, "The costs: the proposed NodeDisruptionPolicy has an action of an unknown type, or a Reload or Restart with no serviceName.")
}
