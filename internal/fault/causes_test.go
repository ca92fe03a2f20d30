package fault_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/internal/fault"
)

func TestNoTwoCausesShareARank(t *testing.T) {
	ranked := map[int]fault.Cause{}
	for _, cause := range fault.Causes() {
		NewWithT(t).Expect(ranked).NotTo(HaveKey(cause.Rank), cause.String())
		ranked[cause.Rank] = cause
	}
}

func TestCauseWithoutARowRanksFirstAndAlerts(t *testing.T) {
	g, undeclared := NewWithT(t), fault.Describe("Undeclared")
	g.Expect(undeclared.Alert).To(Equal(fault.AlertNodeStuck))
	g.Expect(fault.Causes()).To(HaveEach(HaveField("Rank", BeNumerically(">", undeclared.Rank))))
}
