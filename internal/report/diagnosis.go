package report

import (
	"fmt"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/text"
	"mcremediation.io/operator/internal/text/terminal"
)

// Diagnosis is the answer of diagnose.
type Diagnosis struct {
	// Findings has at most one finding for a subject, the worst first.
	Findings []Finding `json:"findings"`
	// Unjudged says what could not be judged, because data was absent or redacted.
	Unjudged []string `json:"unjudged,omitempty"`
	// Warnings say what could not be read.
	Warnings []string `json:"warnings,omitempty"`

	pools, nodes int
}

// OfDiagnosis reports what was found in a snapshot.
func OfDiagnosis(s *cluster.Snapshot, found diagnosis.Report, warnings []string) Diagnosis {
	d := Diagnosis{Findings: []Finding{}, Unjudged: found.Unjudged, Warnings: warnings, pools: len(s.Pools), nodes: len(s.Nodes)}
	for i := range found.Findings {
		d.Findings = append(d.Findings, withRepair(&found.Findings[i]))
	}
	return d
}

// Text is the form for people. It leaves out the warnings, which go to standard error.
func (d Diagnosis) Text(style terminal.Style) string {
	nothing := fmt.Sprintf("Nothing is stuck in %s and %s.", text.Count(d.pools, "pool"), text.Count(d.nodes, "node"))
	return describeFindings(style, d.Findings, d.Unjudged, nothing)
}
