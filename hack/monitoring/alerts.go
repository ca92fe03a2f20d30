// Package monitoring is the one source of the alerts and the dashboard, for Prometheus and for Grafana.
package monitoring

import (
	"fmt"
	"strings"

	"mcremediation.io/operator/internal/fault"
)

// Alert is one alerting rule.
type Alert struct {
	Name, Severity, For, Expr string
	// Summary and Description say .Labels, not $labels, which Grafana's provisioning would take for a variable.
	Summary, Description string
	// Precheck has oc adm upgrade recommend show the alert, which is all that it is for.
	Precheck bool
}

// bridged is a gauge's series or, while no leader exports any, those that it had just before. A change of leader
// takes up to 330 seconds. The Prometheus of OpenShift 4.6 and 4.7 has no last_over_time.
func bridged(selector string) string {
	return bridgedUntil(selector, "mcremediation_last_diagnosis_time_seconds")
}

// bridgedUntil takes the gauge whose return shows that the new leader has done its first round.
func bridgedUntil(selector, sign string) string {
	return fmt.Sprintf("%s or (max_over_time(%[1]s[6m]) unless on () %s)", selector, sign)
}

// incidents has one series for each pool and cause, whichever replica exports it and however many nodes it hits.
func incidents(selector string) string {
	return "max by (pool, cause) (" + bridged(selector) + ")"
}

// Alerts returns the rules. An incident matches only the most specific of them, so that it pages once.
func Alerts() []Alert {
	others := notRaising(fault.AlertControlPlaneDrift)
	var (
		failed = incidents(`mcremediation_last_repair_failed{`+others+`}`) + "\nor\n" +
			incidents(`mcremediation_open_repair_info{`+others+`,reason=~"AttemptsExhausted|Reverted|LeftCordoned"}`)
		approval    = incidents(`mcremediation_open_repair_info{` + others + `,phase="AwaitingApproval"}`)
		butFailed   = "\nunless (\n" + failed + "\n)"
		butSpecific = "\nunless\n" + approval + butFailed
	)
	return []Alert{{
		Name: string(fault.AlertNodeStuck), Severity: "warning", For: "15m",
		Expr:        incidents(`mcremediation_findings{`+raisingByDefault(fault.AlertNodeStuck)+`}`) + butSpecific,
		Summary:     "Nodes of pool {{ .Labels.pool }} are stuck: {{ .Labels.cause }}.",
		Description: "The Machine Config Operator cannot finish with nodes of pool {{ .Labels.pool }}. The cause is {{ .Labels.cause }}. Run: oc mcr diagnose",
	}, {
		Name: string(fault.AlertPoolCannotRender), Severity: "warning", For: "15m",
		Expr:        incidents(`mcremediation_findings{`+raising(fault.AlertPoolCannotRender)+`}`) + butSpecific,
		Summary:     "Pool {{ .Labels.pool }} has no usable config: {{ .Labels.cause }}.",
		Description: "Pool {{ .Labels.pool }} cannot render a config that its nodes can apply. The cause is {{ .Labels.cause }}. To see the culprit, run: oc mcr diagnose",
	}, {
		Name: string(fault.AlertImagesFailed), Severity: "warning", For: "15m",
		Expr:        incidents(`mcremediation_findings{`+raising(fault.AlertImagesFailed)+`}`) + butSpecific,
		Summary:     "Pool {{ .Labels.pool }} cannot get its images: {{ .Labels.cause }}.",
		Description: "The OS image of pool {{ .Labels.pool }} cannot be built, or its pinned images cannot be pulled. The cause is {{ .Labels.cause }}. Run: oc mcr diagnose pool/{{ .Labels.pool }}",
	}, {
		Name: string(fault.AlertOperatorDegraded), Severity: "warning", For: "15m",
		Expr:        incidents(`mcremediation_findings{`+raising(fault.AlertOperatorDegraded)+`}`) + butSpecific,
		Summary:     "The Machine Config Operator stays degraded or unavailable.",
		Description: "The cause is {{ .Labels.cause }}: no pool or node explains it, and an upgrade cannot finish. Run: oc mcr diagnose",
	}, {
		Name: "MCRemediationApprovalWaiting", Severity: "warning", For: "10m",
		Expr:        approval + butFailed,
		Summary:     "A repair of {{ .Labels.cause }} in pool {{ .Labels.pool }} waits for approval.",
		Description: "To read the plan and approve it, run: oc mcr approve --pool {{ .Labels.pool }} --cause {{ .Labels.cause }}",
	}, {
		Name: "MCRemediationRepairFailed", Severity: "warning", For: "10m",
		Expr:        failed,
		Summary:     "A repair of {{ .Labels.cause }} in pool {{ .Labels.pool }} needs a person.",
		Description: "The repair of {{ .Labels.cause }} in pool {{ .Labels.pool }} has failed, was undone by something else, or is out of attempts. Run: oc mcr status",
	}, {
		Name: string(fault.AlertControlPlaneDrift), Severity: "critical", For: "1m",
		Expr:        incidents(`mcremediation_findings{` + raising(fault.AlertControlPlaneDrift) + `}`),
		Summary:     "The ControlPlaneMachineSet's template differs from the masters.",
		Description: "The cause is {{ .Labels.cause }}: masters are being replaced that nobody meant to replace, or the set has been left on hold. Run: oc mcr diagnose",
	}, {
		Name: "MCRemediationPolicyConflict", Severity: "warning", For: "15m",
		Expr:        "max(" + bridged(`mcremediation_policy_condition{condition="Conflict"}`) + ") == 1",
		Summary:     "Several MCRemediations claim the same pool.",
		Description: "The cause is a policy conflict, and nothing is repaired in that pool. Run: oc describe mcremediations",
	}, {
		Name: "MCRemediationUpgradeBlocked", Severity: "info", For: "15m", Precheck: true,
		Expr:        "max by (risk) (" + bridgedUntil(`mcremediation_upgrade_risks{severity="Blocks"}`, "mcremediation_upgrade_risks") + ") > 0",
		Summary:     "An upgrade would not get through: {{ .Labels.risk }}.",
		Description: "The risk {{ .Labels.risk }} would keep an upgrade from starting, or from reaching every node. To see what to do, run: oc mcr preflight",
	}, {
		Name: "MCRemediationOperatorDown", Severity: "warning", For: "10m",
		Expr:        `absent(max(max_over_time(mcremediation_last_diagnosis_time_seconds[6m])) > time() - 600)`,
		Summary:     "The MCRemediation operator is not diagnosing the cluster.",
		Description: "No replica has finished a diagnosis, so stuck nodes go unnoticed. Run: oc -n mcremediation get pods",
	}}
}

func (a Alert) labels(namespace string) map[string]string {
	labels := map[string]string{"severity": a.Severity, "namespace": namespace}
	if a.Precheck {
		labels["openShiftUpdatePrecheck"] = "true"
	}
	return labels
}

func (a Alert) annotations(docsURL string) map[string]string {
	return map[string]string{"summary": a.Summary, "description": a.Description, "runbook_url": docsURL + "/runbooks.md#" + strings.ToLower(a.Name)}
}
