package packaging_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/yaml"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/hack/monitoring"
	"mcremediation.io/operator/test/machines"
	"mcremediation.io/operator/test/manager"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

const serverName = "mcremediation-metrics.mcremediation.svc"

func prometheusTool(g Gomega, name string) string {
	dir := os.Getenv("PROMETHEUS_DIR")
	g.Expect(dir).NotTo(BeEmpty(), "PROMETHEUS_DIR is not set: use make test")
	return filepath.Join(dir, name)
}

// shippedRules returns the bundle's PrometheusRule as a rule file.
func shippedRules(g Gomega) []byte {
	var rule monitoring.PrometheusRule
	g.Expect(yaml.UnmarshalStrict(readFile(g, "config/monitoring/prometheusrule.yaml"), &rule)).To(Succeed())
	data, err := yaml.Marshal(rule.Spec)
	g.Expect(err).NotTo(HaveOccurred())
	return data
}

func writeFiles(g Gomega, dir string, files map[string][]byte) {
	for name, data := range files {
		g.Expect(os.WriteFile(filepath.Join(dir, name), data, 0o600)).To(Succeed())
	}
}

func TestEachAlertHasARuleTestAndARunbook(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	cases, runbooks := readFile(g, "test/packaging/testdata/alerts.yaml"), string(readFile(g, "docs/runbooks.md"))
	for _, alert := range monitoring.Alerts() {
		g.Expect(string(cases)).To(ContainSubstring(`alertname="` + alert.Name + `"`))
		g.Expect(runbooks).To(ContainSubstring("\n## " + alert.Name + "\n"))
		g.Expect(alert.Description).To(ContainSubstring(": oc "), "the next command")
		g.Expect(alert.Expr).NotTo(ContainSubstring("last_over_time"), "OpenShift 4.6 and 4.7 do not have it")
	}
	writeFiles(g, dir, map[string][]byte{"rules.yaml": shippedRules(g), "alerts.yaml": cases})
	output, err := exec.Command(prometheusTool(g, "promtool"), "test", "rules", filepath.Join(dir, "alerts.yaml")).CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), "%s", output)
}

// hurried shortens the waits in the rules, and leaves their logic.
func hurried(text string) string {
	text = regexp.MustCompile(`for: \d+m`).ReplaceAllString(text, "for: 0s")
	return strings.ReplaceAll(text, "[6m]", "[5s]")
}

type prometheus struct {
	*rig.Rig
	address string
}

func startPrometheus(r *rig.Rig, dir, target string) prometheus {
	reader, err := r.ServiceAccountConfig(r.T.Context(), manager.Namespace, scraperAccount)
	r.Must(err)
	writeFiles(r, dir, map[string][]byte{
		"token": []byte(reader.BearerToken), "rules.yaml": []byte(hurried(string(shippedRules(r)))),
		"prometheus.yaml": fmt.Appendf(nil, `
global: {scrape_interval: 1s, evaluation_interval: 500ms}
rule_files: [rules.yaml]
scrape_configs:
- job_name: mcremediation-metrics
  scheme: https
  bearer_token_file: token
  tls_config: {ca_file: tls.crt, server_name: %s}
  static_configs: [{targets: [%q]}]
`, serverName, target),
	})
	address, err := manager.FreeAddress()
	r.Must(err)
	cmd := exec.CommandContext(r.T.Context(), prometheusTool(r, "prometheus"),
		"--config.file", filepath.Join(dir, "prometheus.yaml"), "--storage.tsdb.path", filepath.Join(dir, "data"), "--web.listen-address", address)
	r.Must(cmd.Start())
	r.T.Cleanup(func() { _ = cmd.Wait() }) // the end of the test's context kills it
	return prometheus{r, address}
}

// query returns the labels of each series that has a number as its value.
func (p prometheus) query(expr string) ([]map[string]string, error) {
	body, err := manager.Get(p.T.Context(), "http://"+p.address+"/api/v1/query?query="+url.QueryEscape(expr))
	if err != nil {
		return nil, err
	}
	var answer struct {
		Data struct {
			Result []struct {
				Metric map[string]string
				Value  [2]json.RawMessage
			}
		}
	}
	err = json.Unmarshal([]byte(body), &answer)
	var series []map[string]string
	for _, result := range answer.Data.Result {
		if string(result.Value[1]) != `"NaN"` {
			series = append(series, result.Metric)
		}
	}
	return series, err
}

func (p prometheus) awaitFiring(alerts ...string) {
	p.T.Helper()
	p.Eventually(func() (names []string, err error) {
		series, err := p.query(`ALERTS{alertstate="firing"}`)
		for _, labels := range series {
			// Each risk to an upgrade has its own alert, which pages nobody.
			if name := strings.TrimPrefix(labels["alertname"], "MCRemediation"); labels["severity"] != "info" || !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		return names, err
	}).Should(ConsistOf(alerts))
}

// queriesIn returns every PromQL expression in a Grafana file.
func queriesIn(g Gomega, file string) []string {
	data, err := yaml.YAMLToJSON(readFile(g, "config/grafana", file))
	g.Expect(err).NotTo(HaveOccurred())
	var queries []string
	for _, match := range regexp.MustCompile(`"expr":("(?:\\.|[^"\\])*")`).FindAllSubmatch(data, -1) {
		var expr string
		g.Expect(json.Unmarshal(match[1], &expr)).To(Succeed())
		// A constant fallback would pass for data.
		queries = append(queries, strings.NewReplacer("$job", ".+", "$instance", ".+", " or vector(0)", "").Replace(expr))
	}
	g.Expect(len(queries)).To(BeNumerically(">=", len(monitoring.Alerts())))
	return queries
}

func expectRefusal(r *rig.Rig, address string, ca []byte, token string, status int) {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(ca)
	scraper := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: serverName}, DisableKeepAlives: true}}
	request, err := http.NewRequestWithContext(r.T.Context(), http.MethodGet, "https://"+address+"/metrics", nil)
	r.Must(err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := scraper.Do(request)
	r.Must(err)
	defer response.Body.Close()
	r.Expect(response.StatusCode).To(Equal(status))
}

func TestPrometheusScrapesAndAlerts(t *testing.T) {
	r := rig.New(t, servers.Borrow(t), sim.Options{Profile: sim.OpenShift410},
		sim.Pool{Name: "master", Nodes: 3, FIPS: true}, sim.Pool{Name: "worker", Nodes: 3}, sim.Pool{Name: "edge", Nodes: 2})
	installAsOLM(r)
	dir := t.TempDir()
	certificate, key, err := cert.GenerateSelfSignedCertKey(serverName, nil, nil)
	r.Must(err)
	writeFiles(r, dir, map[string][]byte{"tls.crt": certificate, "tls.key": key})
	process, err := manager.Start(t.Context(), r.Env, dir, "--metrics-secure=true", "--metrics-cert-path", dir)
	r.Must(err)
	t.Cleanup(func() { r.Must(process.Stop()) })
	p := startPrometheus(r, dir, process.MetricsAddress)
	r.Eventually(p.query).WithArguments("up == 1").Should(HaveLen(1))

	expectRefusal(r, process.MetricsAddress, certificate, "", http.StatusUnauthorized)
	expectRefusal(r, process.MetricsAddress, certificate, "not-a-token", http.StatusUnauthorized)
	other, err := r.ServiceAccountConfig(t.Context(), manager.Namespace, "mcremediation-agent")
	r.Must(err)
	expectRefusal(r, process.MetricsAddress, certificate, other.BearerToken, http.StatusForbidden)

	r.Create(sim.Realtime("50-realtime-kernel", "master"))
	r.StaleTarget("worker")
	p.awaitFiring("PoolCannotRender", "NodeStuck", "UpgradeBlocked")
	r.Expect(p.query(`ALERTS{severity="info",openShiftUpdatePrecheck="true"}`)).To(ContainElement(HaveKeyWithValue("risk", "Stuck")))
	r.Policy(func(s *v1alpha1.MCRemediationSpec) { s.MaxAttempts = new(int32(1)) })
	r.AwaitUpdated("master")
	r.AwaitUpdated("worker")
	p.awaitFiring()

	breakInEveryWay(r)
	p.awaitFiring("NodeStuck", "PoolCannotRender", "ApprovalWaiting", "RepairFailed", "ControlPlaneDrift", "PolicyConflict", "ImagesFailed", "MCODegraded", "UpgradeBlocked")
	for _, expr := range append(queriesIn(r, "dashboards/mcremediation.json"), queriesIn(r, "provisioning/alerting/mcremediation.yaml")...) {
		if !strings.HasPrefix(expr, "absent(") {
			r.Eventually(p.query).WithArguments(expr).ShouldNot(BeEmpty(), expr)
			continue
		}
		defer func() { r.Eventually(p.query).WithArguments(hurried(expr)).ShouldNot(BeEmpty(), expr) }()
	}
	r.Must(process.Stop())
	p.awaitFiring("OperatorDown")
}

// breakInEveryWay leaves something for each alert and each panel.
func breakInEveryWay(r *rig.Rig) {
	approve := func(name string) {
		r.Approve(r.AwaitRepair(name, v1alpha1.PhaseAwaitingApproval, v1alpha1.ReasonApprovalRequired))
	}
	r.Drift("worker-1")
	r.Sim.SetFaults("worker-1", sim.Faults{CannotPull: true})
	approve("node-worker-1-1")
	r.Drift("master-1")
	r.Sim.SetFaults("master-1", sim.Faults{DaemonDown: true})
	approve("node-master-1-1")
	r.Create(sim.Directory("50-extra-dir", "edge"))
	r.Drift("edge-1")
	for _, name := range []string{"first", "second"} {
		policy := &v1alpha1.MCRemediation{}
		policy.Name, policy.Spec.PoolSelector.MatchLabels = name, r.Pool("edge").Labels
		r.Create(policy)
	}
	r.Create(sim.Directory("50-worker-dir", "worker"))
	breakTheMCO(r)
	r.Must(r.Sim.InstallControlPlane(r.T.Context(), machines.AWSSet(), machines.AWSMasters(machines.Resize), machines.Larger))
}

// breakTheMCO has its operator and the pull of a pinned image fail an hour ago.
func breakTheMCO(r *rig.Rig) {
	since := metav1.NewTime(time.Now().Add(-time.Hour))
	operator := &configv1.ClusterOperator{ObjectMeta: metav1.ObjectMeta{Name: "machine-config"}}
	r.Create(operator)
	operator.Status.Conditions = []configv1.ClusterOperatorStatusCondition{{Type: configv1.OperatorDegraded, Status: configv1.ConditionTrue, LastTransitionTime: since}}
	r.Must(r.Client.Status().Update(r.T.Context(), operator))
	node := &mcfgv1.MachineConfigNode{ObjectMeta: metav1.ObjectMeta{Name: "master-0"}}
	node.Spec.Node.Name, node.Spec.Pool.Name, node.Spec.ConfigVersion.Desired = node.Name, "master", r.Pool("master").Spec.Configuration.Name
	r.Create(node)
	node.Status.Conditions = []metav1.Condition{{Type: "PinnedImageSetsDegraded", Status: metav1.ConditionTrue, Reason: "PrefetchFailed", LastTransitionTime: since}}
	r.Must(r.Client.Status().Update(r.T.Context(), node))
}
