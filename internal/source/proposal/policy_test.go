package proposal_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/internal/change"
	"mcremediation.io/operator/internal/mco"
)

const policyVersion = "policy.open-cluster-management.io/v1"

// configurationPolicy has its object on line 8.
func configurationPolicy(complianceType, object string) string {
	return other(policyVersion, "ConfigurationPolicy", "spec:", "  object-templates:", "  - complianceType: "+complianceType, "    objectDefinition:", indent(6, object))
}

// policy has its object on line 15.
func policy(complianceType, object string) string {
	return other(policyVersion, "Policy", "spec:", "  disabled: false", "  policy-templates:", "  - objectDefinition:", indent(6, configurationPolicy(complianceType, object)))
}

func TestPolicies(t *testing.T) {
	hub := ignition("3.2.0", `systemd: {units: [{name: a.service, contents: '{{hub .ManagedClusterName hub}}'}]}`)
	raw := func(text string) string {
		return other(policyVersion, "ConfigurationPolicy", "spec:", "  object-templates-raw: |", indent(4, text))
	}
	bare := mcoVersion + "kind: MachineConfig\nmetadata: {name: a}\n"
	expectEach(t, "a.yaml", map[string]fileCase{
		"a spec beside its object": is(configurationPolicy("musthave", bare)+"    spec: {fips: true}\n", faulty, "spec beside the objectDefinition"),
		"a misspelt spec":          is(configurationPolicy("musthave", bare+"sepc: {fips: true}"), faulty, "sepc"),
		"a config":                 is(policy("MustHave", nosmt), sound),
		"on its own":               is(configurationPolicy("mustonlyhave", nosmt), sound),
		"an unknown field":         is(policy("musthave", config("a", "fip: true")), faulty, "a.yaml:21"),
		"no type":                  is(policy("shouldhave", nosmt), faulty, "complianceType"),
		"a profile":                is(policy("musthave", other("performance.openshift.io/v2", "PerformanceProfile", "spec: {}")), notJudged, "a.yaml:15"),
		"something else":           is(policy("musthave", configMap), unrelated),
		"a hub template":           is(policy("musthave", hub), notJudged, "only the hub"),
		"templates are off":        is(strings.Replace(configurationPolicy("musthave", hub), "other}", "other, annotations: {policy.open-cluster-management.io/disable-templates: 'true'}}", 1), sound),
		"raw":                      is(raw("- objectDefinition:\n"+indent(4, nosmt)), notJudged, "object-templates-raw"),
		"raw of any kind":          is(raw(`{{ fromConfigMap "a" "b" "c" }}`), notJudged, "any kind"),
		"raw of another":           is(raw("- objectDefinition:\n"+indent(4, configMap)), unrelated),
		"a misspelt list":          is(strings.Replace(policy("musthave", nosmt), "object-templates", "objectTemplates", 1), notJudged, "Policy holds a MachineConfig"),
		"a mere part":              is(policy("musthave", other("machineconfiguration.openshift.io/v1", "MachineConfig", "spec: {fips: true}")), notJudged, "only a part"),
		"no selector":              is(policy("musthave", other("machineconfiguration.openshift.io/v1", "KubeletConfig", "spec: {logLevel: 2}")), notJudged, "only a part"),
		"a forbidden state":        is(policy("mustnothave", pool("worker", "paused: true")), notJudged, "forbids a state"),
		"all of a kind":            is(policy("mustnothave", mcoVersion+"kind: MachineConfig"), notJudged, "does not name"),
	})
}

func TestPoliciesThatChangeNothing(t *testing.T) {
	status := mcoVersion + "kind: MachineConfigPool\nmetadata: {name: $mcp}\nstatus: {degradedMachineCount: 0}"
	r := tree{
		"disabled.yaml": strings.Replace(policy("musthave", nosmt), "disabled: false", "disabled: true", 1),
		"status.yaml":   policy("musthave", status), "not-status.yaml": policy("mustnothave", status),
	}.read(t)
	NewWithT(t).Expect(r.verdicts()).To(HaveEach(sound))
	NewWithT(t).Expect(r.batches).To(BeEmpty())
}

func TestComplianceTypes(t *testing.T) {
	g := NewWithT(t)
	p := tree{"a.yaml": policy("mustnothave", nosmt), "b.yaml": policy("musthave", pool("b", "paused: true")), "c.yaml": policy("mustonlyhave", pool("c", "paused: true"))}.read(t).batches[0].Proposal
	g.Expect(p.Configs).To(BeEmpty())
	g.Expect(p.Deletions).To(ConsistOf(change.Deletion{Ref: change.Ref{Kind: change.KindConfig, Name: "a"}, IfPresent: true}))
	g.Expect(p.Pools).To(HaveExactElements(
		And(HaveField("SetsNodeSelector", false), HaveField("DropsOtherLabels", false)), And(HaveField("SetsNodeSelector", true), HaveField("DropsOtherLabels", true))))
}

func TestRivalPoliciesMayBeForDifferentClusters(t *testing.T) {
	r := tree{"a.yaml": policy("musthave", nosmt), "b.yaml": policy("musthave", quiet)}.read(t)
	NewWithT(t).Expect(r.verdicts()).To(Equal(verdicts{"a.yaml": notJudged, "b.yaml": notJudged}))
}

func TestRemediationsGetTheirNameAndRole(t *testing.T) {
	remediation := func(scan string) string {
		return "apiVersion: compliance.openshift.io/v1alpha1\nkind: ComplianceRemediation\nmetadata: {name: audit, labels: {compliance.openshift.io/scan-name: " + scan + "}}\n" +
			"spec:\n  current:\n    object:\n" + indent(6, mcoVersion, "kind: MachineConfig", "spec: {kernelArguments: [audit=1]}")
	}
	r := tree{"a.yaml": remediation("rhcos4-e8-master"), "b.yaml": remediation("mine")}.read(t)
	NewWithT(t).Expect(r.verdicts()).To(Equal(verdicts{"a.yaml": sound, "b.yaml": notJudged}))
	NewWithT(t).Expect(r.batches[0].Proposal.Configs).To(ConsistOf(And(HaveField("Name", "75-audit"), HaveField("Labels", HaveKeyWithValue(mco.RoleLabel, "master")))))
}

func TestAnEmptyStatusHidesNoDeletion(t *testing.T) {
	r := tree{"a.yaml": policy("mustnothave", mcoVersion+"kind: MachineConfig\nmetadata: {name: a}\nstatus: {}")}.read(t)
	NewWithT(t).Expect(r.Deleted).To(HaveKey(change.Ref{Kind: change.KindConfig, Name: "a"}))
}
