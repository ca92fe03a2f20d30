package dump_test

import (
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/source/dump"
)

func operator(number int, isDegraded string) string {
	return object("config.openshift.io/v1", "ClusterOperator", "machine-config", version(number), "status: {conditions: [{type: Degraded, status: '"+isDegraded+"'}]}")
}

func request(number int, status string) string {
	return object("certificates.k8s.io/v1", "CertificateSigningRequest", "csr-a", version(number)+"creationTimestamp: '2026-02-01T00:00:00Z'",
		"spec: {signerName: kubernetes.io/kubelet-serving, username: 'system:node:w0', request: 'not base64'}\nstatus: {"+status+"}")
}

func nodeReport(number int, failing string) string {
	return object(mcoAPI+"alpha1", "MachineConfigNode", "w0", version(number), "status: {conditions: [{type: PinnedImageSetsDegraded, status: '"+failing+"'}], "+
		"pinnedImageSets: [{name: set, desiredGeneration: 1, lastFailedGeneration: 1, lastFailedGenerationErrors: [manifest unknown]}]}")
}

func TestEveryKindReachesTheSnapshot(t *testing.T) {
	all := healthy(
		drainingNode, operator(1, "True"), request(1, ""), nodeReport(1, "True"),
		object("config.openshift.io/v1", "ClusterVersion", "version", "", "spec: {clusterID: abc}"),
		object(mcoAPI, "KubeletConfig", "k", "", "status: {conditions: [{type: Failure, status: 'False', message: wrong}]}"),
		object(mcoAPI, "ContainerRuntimeConfig", "r", "", "spec: {containerRuntimeConfig: {overlaySize: 9asadG}}"),
		object(mcoAPI, "ControllerConfig", "c", "", "spec: {rootCAData: 'not base64'}"),
		object(mcoAPI+"alpha1", "MachineOSConfig", "worker", "", "spec: {machineConfigPool: {name: worker}, buildInputs: {}}"),
		object(mcoAPI+"alpha1", "MachineOSBuild", "b", "", "spec: {desiredConfig: {name: "+render1+"}, machineOSConfig: {name: worker}}"),
		object("machine.openshift.io/v1beta1", "Machine", "m", "namespace: api, deletionTimestamp: '2026-01-01T00:00:00Z'", "status: {nodeRef: {name: w1}}"),
		object("operator.openshift.io/v1", "MachineConfiguration", "cluster", "", "spec: {managedBootImages: 1, irreconcilableValidationOverrides: {storage: [Disks]}}"),
		object("policy/v1", "PodDisruptionBudget", "db", "namespace: shop", ""),
		object("v1", "Pod", "db-0", "namespace: shop, deletionTimestamp: '2099-01-01T00:00:00Z'", "spec: {nodeName: w2}"),
		pod("shop", "db-1", "w1", "False"), pod("shop", "db-2", "w0", "True"), pod("other", "a", "w0", "False"),
		pod(mcoNamespace, daemon+"-a", "w0", "False"), object("v1", "Pod", "guard", "namespace: openshift-etcd, labels: {app: guard}", ""),
	)
	named := func(name string) OmegaMatcher { return ConsistOf(HaveField("Name", name)) }
	for _, f := range []files{{"all.yaml": all}, tree("mg", all)} {
		f.inEachForm(t, func(t *testing.T, o outcome) {
			NewWithT(t).Expect(o.Snapshot, o.warnings, o.err).To(And(
				HaveField("ID", "abc"), HaveField("Operator.Degraded.True", true), HaveField("UnwellPods", named(daemon+"-a")),
				HaveField("Generators", And(HaveLen(3), ContainElement(HaveField("Failure", "wrong")))),
				HaveField("NodeReports", HaveKeyWithValue("w0", HaveField("FailedSets", HaveKeyWithValue("set", "manifest unknown")))),
				HaveField("ImageConfigs", ConsistOf(HaveField("Pool", "worker"))), HaveField("ImageBuilds", ConsistOf(HaveField("Config", render1))),
				HaveField("CertificateRequests", ConsistOf(HaveField("Node", "w0"))), HaveField("DeletedMachines", HaveKey("w1")),
				HaveField("DrainingPods", named("db-0")), HaveField("Peers", named("db-1")), HaveField("Budgets", named("db")), HaveField("EtcdGuards", named("guard")),
				HaveField("Settings.Waived", ConsistOf(cluster.KindDisk)),
				HaveField("Now", time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC)),
				HaveField("Unread", Equal(map[cluster.Part]cluster.Gap{cluster.PartLogs: cluster.GapNotCollected})),
			))
		})
	}
}

func TestANewerHealthyCopyOutdoesAFailingOne(t *testing.T) {
	failing := list(operator(1, "True"), request(1, ""), nodeReport(1, "True"))
	mended := list(operator(2, "False"), request(2, "conditions: [{type: Approved}]"), nodeReport(2, "False"))
	files{"cluster.yaml": healthy(), "a.yaml": failing, "b.yaml": mended}.inEachForm(t, func(t *testing.T, o outcome) {
		NewWithT(t).Expect(o.Snapshot, o.err).To(And(
			HaveField("Operator.Degraded.True", false), HaveField("CertificateRequests", BeEmpty()), HaveField("NodeReports", BeEmpty())))
	})
}

func TestInsightsForms(t *testing.T) {
	archive := files{
		"config/clusteroperator/machine-config.json":                  []byte(`{"metadata":{"name":"machine-config"},"status":{"conditions":[{"type":"Available","status":"False"}]}}`),
		"config/clusteroperator/operator.openshift.io/x/cluster.json": []byte(`{"metadata":{"name":"machine-config","resourceVersion":"9"}}`),
		"config/certificatesigningrequests/csr-a.json": []byte(`{"TypeMeta":{},"ObjectMeta":{"name":"csr-a"},"Spec":{"Usages":["client auth"],` +
			`"Username":"system:serviceaccount:x:node-bootstrapper","Request":{"Subject":{"CommonName":"system:node:w0"}}},"Status":{"Conditions":null,"Cert":null}}`),
		"config/pod/" + mcoNamespace + "/a.json": []byte(`{"metadata":{"name":"a","namespace":"` + mcoNamespace + `","labels":{"k8s-app":"machine-config-daemon"}}}`),
	}
	NewWithT(t).Expect(fromStdin(t, gz(archive.tar()), dump.DefaultLimits)).To(And(
		HaveField("Operator.Unavailable.True", true), HaveField("UnwellPods", HaveLen(1)),
		HaveField("CertificateRequests", ConsistOf(&cluster.CertificateRequest{Name: "csr-a", Node: "w0"}))))
}

func TestGaps(t *testing.T) {
	const requests = "mg/cluster-scoped-resources/certificates.k8s.io/certificatesigningrequests"
	parts := func(o outcome, gap cluster.Gap) (parts []cluster.Part) {
		for part, why := range o.Unread {
			if why == gap {
				parts = append(parts, part)
			}
		}
		return parts
	}
	read := func(more files) outcome { return readPaths(t, tree("mg", healthy(drainingNode)).with(more).write(t)) }
	g := NewWithT(t)
	optional := []cluster.Part{
		cluster.PartCertificateRequests, cluster.PartOperator, cluster.PartOperatorPods, cluster.PartGenerators, cluster.PartNodeReports,
		cluster.PartImageBuilds, cluster.PartLogs, cluster.PartDrainingPods, cluster.PartBudgets, cluster.PartSettings,
	}
	g.Expect(parts(read(nil), cluster.GapNotCollected)).To(ConsistOf(optional))
	for _, name := range []string{requests + ".yaml", "requests.yaml"} {
		empty := files{name: []byte("apiVersion: certificates.k8s.io/v1\nitems: []\nkind: CertificateSigningRequestList\n")}
		g.Expect(parts(read(empty), cluster.GapNotCollected)).To(ConsistOf(optional[1:]))
	}
	g.Expect(parts(read(files{requests + "/a.yaml": []byte("{")}), cluster.GapDamaged)).To(ConsistOf(cluster.PartCertificateRequests))
	g.Expect(parts(read(files{"mg/namespaces/shop/core/pods.yaml": []byte("{")}), cluster.GapDamaged)).To(ConsistOf(cluster.PartDrainingPods))
	g.Expect(parts(read(files{"b.yaml": list(object("policy/v1", "PodDisruptionBudget", "b", "", "spec: 1"))}), cluster.GapDamaged)).To(ConsistOf(cluster.PartBudgets))
	anything := append(slices.DeleteFunc(optional, func(part cluster.Part) bool { return part == cluster.PartLogs }), cluster.PartConfigs)
	g.Expect(parts(read(files{"loose.yaml": []byte("{")}), cluster.GapDamaged)).To(ContainElements(anything))
}
