package metrics

import (
	"mcremediation.io/operator/internal/preflight"
)

var risksDesc = describe("upgrade_risks", "Number of risks to the next upgrade. It is 0 only for a risk that has been looked for in full.", "risk", "severity")

// ObserveRisks replaces the gauges of the risks to an upgrade.
func (m *Metrics) ObserveRisks(assessment preflight.Assessment) {
	counts := map[[2]string]int{}
	for _, kind := range preflight.Kinds() {
		for _, severity := range preflight.Standing(kind) {
			if assessment.Exhaustive(kind) {
				counts[[2]string{string(kind), string(severity)}] = 0
			}
		}
	}
	for i := range assessment.Risks {
		counts[[2]string{string(assessment.Risks[i].Kind), string(assessment.Risks[i].Severity)}]++
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.risks = counted(risksDesc, counts)
}
