package mco_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

func TestAssign(t *testing.T) {
	pools := map[string]*cluster.Pool{}
	for _, name := range []string{"master", "worker", "infra", "gpu", "empty"} {
		pool := &mcfgv1.MachineConfigPool{ObjectMeta: metav1.ObjectMeta{Name: name}}
		if pool.Spec.NodeSelector = (&metav1.LabelSelector{}); name != "empty" {
			pool.Spec.NodeSelector.MatchLabels = map[string]string{name: ""}
		}
		pools[name] = mco.ReadPool(pool)
	}
	for _, c := range []struct{ roles, version, want string }{
		{"worker", "4.20.0", "worker"},
		{"worker infra", "4.20.0", "infra"},
		{"worker master", "4.10.0", "master"},
		{"master infra", "4.14.0", "master"},
		{"master infra", "4.13.0", "overlap"},
		{"worker infra gpu", "4.20.0", "overlap"},
		{"worker windows", "4.20.0", ""},
		{"other", "4.20.0", ""},
	} {
		node := &cluster.Node{Name: "n", Labels: labels.Set{}}
		for role := range strings.FieldsSeq(c.roles) {
			if node.Labels[role] = ""; role == "windows" {
				node.Labels["kubernetes.io/os"] = role
			}
		}
		members, got := mco.Assign(&cluster.Snapshot{Version: c.version, Pools: pools, Nodes: map[string]*cluster.Node{"n": node}}), ""
		if pool := members.PoolOf("n"); pool != nil {
			got = pool.Name
		} else if members.Overlap("n") != nil {
			got = "overlap"
		}
		NewWithT(t).Expect(got).To(Equal(c.want), "%+v", c)
	}
}

func TestMaxUnavailable(t *testing.T) {
	for limit, want := range map[string]int{"0": 1, "3": 3, "25%": 2, "1%": 1, "many": 1} {
		NewWithT(t).Expect(mco.MaxUnavailable(&cluster.Pool{MaxUnavailable: new(intstr.Parse(limit))}, 10)).To(Equal(want), limit)
	}
}

func TestOwnerOf(t *testing.T) {
	managedBy := func(manager string) *metav1.ObjectMeta {
		fields := &metav1.FieldsV1{}
		fields.SetRawString(`{"f:spec":{}}`)
		return &metav1.ObjectMeta{ManagedFields: []metav1.ManagedFieldsEntry{{Manager: manager, FieldsV1: fields}}}
	}
	for object, want := range map[*metav1.ObjectMeta]string{
		{OwnerReferences: []metav1.OwnerReference{{Kind: "KubeletConfig", Name: "pods"}}}:     "KubeletConfig pods",
		{Labels: map[string]string{"kustomize.toolkit.fluxcd.io/name": "nodes"}}:              "Flux (Kustomization nodes)",
		{Annotations: map[string]string{"policy.open-cluster-management.io/policy": "nodes"}}: "Advanced Cluster Management (ACM)",
		managedBy("argocd-controller"):         "Argo CD",
		managedBy("sriov-network-operator"):    "the controller sriov-network-operator",
		managedBy("kubectl-client-side-apply"): "",
		managedBy("mcremediation"):             "",
	} {
		NewWithT(t).Expect(mco.OwnerOf(object)).To(Equal(want))
	}
}
