package proposal

import (
	"cmp"
	"encoding/json"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/internal/change"
	"mcremediation.io/operator/internal/mco"
)

// remediation is what matters of a ComplianceRemediation.
type remediation struct {
	Spec struct {
		Current struct {
			Object map[string]json.RawMessage `json:"object"`
		} `json:"current"`
	} `json:"spec"`
}

// remediation judges the MachineConfig of a ComplianceRemediation, applied or not, with the name and the role that its operator adds.
// Any other kind gets its pools from the scan, and stays unjudged.
func (s *scan) remediation(o object) {
	var r remediation
	config := o.inside(nil, "spec", "current", "object")
	if json.Unmarshal(o.json, &r) != nil || config.kind != string(change.KindConfig) || !isJudged(config) {
		return
	}
	s.dealtWith[o.node] = true
	role := roleOf(o, config)
	if role == "" {
		s.cannotJudge(o, "the remediation does not say which pool its MachineConfig is for")
		return
	}
	config.name = "75-" + o.name
	// Neither can fail: they encode what has been decoded.
	r.Spec.Current.Object["metadata"], _ = json.Marshal(metav1.ObjectMeta{Name: config.name, Labels: map[string]string{mco.RoleLabel: role}})
	config.json, _ = json.Marshal(r.Spec.Current.Object)
	s.judged(config, applied)
}

// roleOf goes by a label, or else by the scan, which is named after its profile and its role.
func roleOf(remediation, config object) string {
	label := func(o object, key string) string { return scalar(o.node, "metadata", "labels", key) }
	role := cmp.Or(label(config, mco.RoleLabel), label(remediation, mco.RoleLabel))
	for _, pool := range []string{mco.MasterPool, mco.WorkerPool} {
		if role == "" && strings.HasSuffix(label(remediation, groupCompliance+"/scan-name"), "-"+pool) {
			return pool
		}
	}
	return role
}
