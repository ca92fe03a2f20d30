package live_test

import (
	"bytes"
	"encoding/json"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/source/live"
	"mcremediation.io/operator/test/load"
)

func replica(app, name string, node int, ready corev1.ConditionStatus) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name, Labels: map[string]string{"app": app}},
		Spec:       corev1.PodSpec{NodeName: load.NodeName(node), Containers: []corev1.Container{{Name: app, Image: app}}},
		Status:     corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: ready}}},
	}
}

func budget(app, name string, allowed int32) *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name},
		Spec: policyv1.PodDisruptionBudgetSpec{
			Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}, MinAvailable: new(intstr.FromInt32(2)),
		},
		Status: policyv1.PodDisruptionBudgetStatus{ObservedGeneration: 1, DisruptionsAllowed: allowed, CurrentHealthy: 2 + allowed, DesiredHealthy: 2, ExpectedPods: 3},
	}
}

func TestPeersAreTheUnwellReplicasOfSpentBudgets(t *testing.T) {
	f := newFixture(t, servers)
	const yes, no = corev1.ConditionTrue, corev1.ConditionFalse
	leaving := replica("web", "web-leaving", 4, yes)
	f.create(budget("web", "web", 0), budget("web", "web-again", 0), budget("cart", "cart", 1), budget("mail", "mail", 0), leaving,
		replica("web", "web-here", 5, yes), replica("web", "web-here-unready", 5, no), replica("web", "web-ready", 4, yes), replica("web", "web-unready", 3, no),
		replica("cart", "cart-here", 5, yes), replica("cart", "cart-unready", 4, no), replica("mail", "mail-unready", 4, no))
	f.must(f.Client.Delete(t.Context(), leaving))
	f.editNode(5, draining)
	reader := f.reader(f.operatorConfig())
	w := f.watch(reader)
	s := f.snapshot(reader)
	f.Expect(s.Unread).To(BeEmpty())
	f.Expect(s.Peers).To(HaveExactElements(HaveField("Name", "web-leaving"), HaveField("Name", "web-unready")))
	f.Eventually(w.latest).Should(Equal(s))

	// A deletion rests on them, so the read before a write takes none over. The watcher does not fall behind that read.
	f.create(replica("web", "web-new", 3, no), budget("web", "web-new", 0))
	fresh, err := w.Refresh(t.Context(), s)
	f.must(err)
	f.Expect(fresh.Peers).To(ContainElement(HaveField("Name", "web-new")))
	f.Expect(w.Snapshot(t.Context())).To(HaveField("Budgets", ContainElement(HaveField("Name", "web-new"))))
}

// refuseEvictions adds a webhook on loopback for the evictions of one pod. It notes whether each was a dry run.
func (f *fixture) refuseEvictions(pod string) (dry *journal) {
	dry = &journal{}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if json.NewDecoder(r.Body).Decode(&review) != nil {
			return
		}
		dry.add(strconv.FormatBool(*review.Request.DryRun))
		review.Response = &admissionv1.AdmissionResponse{
			UID: review.Request.UID, Allowed: review.Request.Name != pod, Result: &metav1.Status{Code: http.StatusForbidden, Message: "it is not live-migratable"},
		}
		_ = json.NewEncoder(w).Encode(review) // the test sees the failure
	}))
	f.t.Cleanup(server.Close)
	f.must(f.Client.Create(f.t.Context(), &registrationv1.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: pod},
		Webhooks: []registrationv1.ValidatingWebhook{{
			Name: "evictions.example.com", SideEffects: new(registrationv1.SideEffectClassNoneOnDryRun), AdmissionReviewVersions: []string{"v1"},
			ClientConfig: registrationv1.WebhookClientConfig{
				URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
			},
			Rules: []registrationv1.RuleWithOperations{{
				Operations: []registrationv1.OperationType{registrationv1.Create},
				Rule:       registrationv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"pods/eviction"}},
			}},
		}},
	}))
	return dry
}

// readerOfOldServer has the server turn down a v1 Eviction as unknown, as OpenShift does up to 4.8.
func (f *fixture) readerOfOldServer() *live.Reader {
	config := rest.CopyConfig(f.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			if request.Method == http.MethodPost {
				body, err := io.ReadAll(request.Body)
				if err != nil {
					return nil, err
				}
				if !bytes.Contains(body, []byte("policy/v1beta1")) {
					body = bytes.Replace(body, []byte("policy/v1"), []byte("policy/v9"), 1)
				}
				request.Body = io.NopCloser(bytes.NewReader(body))
			}
			return next.RoundTrip(request)
		})
	})
	reader := f.reader(config)
	reader.DryRunEvictions = true
	return reader
}

func TestDryRunEvictionsGiveTheTrueAnswerAndChangeNothing(t *testing.T) {
	f := newFixture(t, servers)
	pod := func(name string, node int) *corev1.Pod { return replica(name, name, node, corev1.ConditionTrue) }
	stale, leaving := budget("stale", "stale", 1), pod("leaving", 5)
	stale.Status.ObservedGeneration = 0 // the server asks for another try in ten seconds
	f.create(pod("bare", 5), pod("spared", 5), pod("held", 5), pod("twice", 5), pod("stale", 5), pod("vm", 5), pod("elsewhere", 4), leaving,
		budget("spared", "spared", 1), budget("held", "held", 0), budget("twice", "one", 1), budget("twice", "two", 1), stale)
	f.must(f.Client.Delete(t.Context(), leaving))
	dry := f.refuseEvictions("vm")
	f.editNode(5, draining)
	stored := func() []any {
		var pods corev1.PodList
		var budgets policyv1.PodDisruptionBudgetList
		f.must(f.Client.List(t.Context(), &pods, client.InNamespace("shop")))
		f.must(f.Client.List(t.Context(), &budgets))
		return []any{pods.Items, budgets.Items}
	}
	before := stored()

	reader := f.reader(f.Config)
	reader.DryRunEvictions = true
	f.snapshot(reader)
	f.skipAnHour()
	f.snapshot(f.reader(f.Config))
	f.Expect(f.requests.with("eviction")).To(BeEmpty(), "for a young drain, or without the option")

	refused := func(text string) OmegaMatcher { return HaveField("Refusal", ContainSubstring(text)) }
	f.Eventually(reader.Snapshot).WithArguments(t.Context()).Should(HaveField("Evictions", HaveKeyWithValue("shop/vm", refused("not live-migratable"))))
	f.requests.clear()
	f.Expect(f.snapshot(reader).Evictions).To(And(HaveLen(6),
		HaveKeyWithValue("shop/bare", cluster.Eviction{Allowed: true}), HaveKeyWithValue("shop/spared", cluster.Eviction{Allowed: true}),
		HaveKeyWithValue("shop/held", refused("held needs 2 healthy pods")), HaveKeyWithValue("shop/stale", refused("still being processed")),
		HaveKeyWithValue("shop/twice", refused("more than one PodDisruptionBudget"))))
	f.Expect(f.requests.with("eviction")).To(HaveLen(6), "none is sent again")
	f.Expect(f.snapshot(f.readerOfOldServer()).Evictions).To(HaveLen(6))
	f.Expect(f.requests.with("eviction")).To(HaveLen(6 + 2*6))
	f.Expect(dry.with("")).To(HaveEach("true"))
	f.Expect(stored()).To(Equal(before))

	known := f.snapshot(reader)
	f.requests.clear()
	f.Expect(reader.Refresh(t.Context(), known)).To(HaveField("Evictions", known.Evictions))
	f.Expect(f.requests.with("eviction")).To(BeEmpty(), "while nothing has changed")
	f.must(f.Client.Delete(t.Context(), budget("held", "held", 0)))
	f.Expect(reader.Refresh(t.Context(), known)).To(HaveField("Evictions", HaveKeyWithValue("shop/held", cluster.Eviction{Allowed: true})))

	unentitled := f.reader(f.operatorConfig())
	unentitled.DryRunEvictions = true
	f.Expect(f.snapshot(unentitled)).To(And(HaveField("Evictions", BeEmpty()), HaveField("Unread", BeEmpty())))
}
