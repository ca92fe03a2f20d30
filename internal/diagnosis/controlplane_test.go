package diagnosis_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/controlplane"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/test/machines"
)

func TestDriftSaysWhichMastersHaveBeenReplaced(t *testing.T) {
	masters := machines.AWSMasters(machines.Resize)
	masters[0] = machines.AWSMasters()[0]
	masters[0].Name = machines.Cluster + "-master-b9xq4-0"
	report := diagnosis.Diagnose(&cluster.Snapshot{ControlPlane: controlplane.Read(machines.AWSSet(), masters, nil)})
	NewWithT(t).Expect(report.Findings).To(ConsistOf(
		HaveField("Summary", HaveSuffix("No replacement is under way. The template already matches "+masters[0].Name+"."))))
}
