package upgrade_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	machinev1 "github.com/openshift/api/machine/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"mcremediation.io/operator/api/v1alpha1"
)

const released = "testdata/bef2cab"

// capture is what the released operator and agent had stored for one pool, when the operator was stopped.
type capture struct {
	CapturedAt time.Time `json:"capturedAt"`
	Pool       string    `json:"pool"`
	Simulated  simulated `json:"simulated"`

	Policies []v1alpha1.MCRemediation `json:"policies"`
	Repairs  []v1alpha1.MCRepair      `json:"repairs"`
	Leases   []coordinationv1.Lease   `json:"leases"`
	Pods     []corev1.Pod             `json:"pods"`
	// These are the cluster's own objects, if the operator wrote to them.
	Nodes       []corev1.Node                      `json:"nodes"`
	Pools       []mcfgv1.MachineConfigPool         `json:"pools"`
	Configs     []mcfgv1.MachineConfig             `json:"configs"`
	MachineSets []machinev1.ControlPlaneMachineSet `json:"machineSets"`
	// Files are the agent's, on the pool's first node, by path.
	Files map[string]string `json:"files"`
}

// simulated are the values that the simulation made up, as they were before the operator started.
type simulated struct {
	NodeUID       string `json:"nodeUID"`
	BootID        string `json:"bootID"`
	CurrentConfig string `json:"currentConfig"`
	DesiredConfig string `json:"desiredConfig"`
	Target        string `json:"target"`
}

func captureNames(t testing.TB) []string {
	names, err := filepath.Glob(released + "/*.yaml")
	NewWithT(t).Expect(names, err).NotTo(BeEmpty())
	for i, name := range names {
		names[i] = strings.TrimSuffix(filepath.Base(name), ".yaml")
	}
	return names
}

// readCapture fails on a field that the present types lack. The edits are made to the capture as JSON text.
func readCapture(t testing.TB, name string, edits ...func(string) string) (c capture) {
	t.Helper()
	g := NewWithT(t)
	data, err := os.ReadFile(filepath.Join(released, name+".yaml"))
	g.Expect(err).NotTo(HaveOccurred())
	data, err = yaml.YAMLToJSON(data)
	g.Expect(err).NotTo(HaveOccurred())
	for _, edit := range edits {
		data = []byte(edit(string(data)))
	}
	g.Expect(yaml.UnmarshalStrict(data, &c)).To(Succeed(), name)
	return c
}

func firstNode(pool string) string { return pool + "-0" }

func firstRepair(pool string) string { return "node-" + firstNode(pool) + "-1" }
