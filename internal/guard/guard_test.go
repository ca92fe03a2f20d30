package guard_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/guard"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/test/sim"
)

// caches stands for the manager's. The test in test/e2e has real ones.
type caches struct {
	client.Reader
	policies []v1alpha1.MCRemediation
	configs  map[string]*cluster.Config
	watched  func() error
	catchUp  func(*cluster.Snapshot) error
}

func (c *caches) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	list.(*v1alpha1.MCRemediationList).Items = c.policies
	return nil
}

func (c *caches) Watched() (*cluster.Snapshot, error) {
	s := &cluster.Snapshot{Live: true, Version: "4.18.0", Configs: maps.Clone(c.configs)}
	for _, name := range []string{"master", "worker"} {
		cluster.Put(&s.Pools, name, &cluster.Pool{
			Name: name, Labels: labels.Set{"pool": name}, ConfigSelector: labels.SelectorFromSet(labels.Set{mco.RoleLabel: name}),
		})
	}
	s.Pools["infra"] = &cluster.Pool{Name: "infra", Labels: labels.Set{"pool": "infra"}, ConfigSelector: s.Pools["worker"].ConfigSelector}
	return s, c.watched()
}

func (c *caches) CatchUp(_ context.Context, s *cluster.Snapshot) error { return c.catchUp(s) }

func policy(name string, mode v1alpha1.ChangeGuard, pool string) v1alpha1.MCRemediation {
	p := v1alpha1.MCRemediation{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: v1alpha1.MCRemediationSpec{ChangeGuard: mode}}
	if pool != "" {
		p.Spec.PoolSelector.MatchLabels = map[string]string{"pool": pool}
	}
	return p
}

const warn, deny, off = v1alpha1.ChangeGuardWarn, v1alpha1.ChangeGuardDeny, v1alpha1.ChangeGuardOff

func denying() *caches {
	return &caches{
		policies: []v1alpha1.MCRemediation{policy("default", deny, "")},
		configs:  map[string]*cluster.Config{"00-worker": mco.ReadConfig(sim.Base("worker"))},
		watched:  func() error { return nil }, catchUp: func(*cluster.Snapshot) error { return nil },
	}
}

func request(t *testing.T, before, after *mcfgv1.MachineConfig) admission.Request {
	r := admissionv1.AdmissionRequest{Kind: metav1.GroupVersionKind{Kind: "MachineConfig"}}
	var beforeErr, afterErr error
	r.OldObject.Raw, beforeErr = json.Marshal(before)
	r.Object.Raw, afterErr = json.Marshal(after)
	NewWithT(t).Expect(errors.Join(beforeErr, afterErr)).To(Succeed())
	return admission.Request{AdmissionRequest: r}
}

func (c *caches) handle(t *testing.T, r admission.Request) admission.Response {
	return (&guard.Guard{Cluster: c, Policies: c, Namespace: "ours"}).Handle(t.Context(), r)
}

func clash() *mcfgv1.MachineConfig { return sim.Dropin("50-clash", "worker", "#hunter2") }

func beRefused() types.GomegaMatcher { return HaveField("Allowed", false) }

func beSilent() types.GomegaMatcher {
	return And(HaveField("Allowed", true), HaveField("Warnings", BeEmpty()))
}

func warnOf(text string) types.GomegaMatcher {
	return And(HaveField("Allowed", true), HaveField("Warnings", ContainElement(And(ContainSubstring(text), Not(ContainSubstring("hunter2"))))))
}

func TestThePoolsPolicyDecides(t *testing.T) {
	broken := policy("a", deny, "")
	broken.Spec.MaintenanceWindows = []v1alpha1.MaintenanceWindow{{Start: "never"}}
	for name, c := range map[string]struct {
		policies []v1alpha1.MCRemediation
		want     types.GomegaMatcher
	}{
		"no policy":            {nil, warnOf("PathConflict")},
		"from an older CRD":    {[]v1alpha1.MCRemediation{policy("a", "", "")}, warnOf("PathConflict")},
		"its own over another": {[]v1alpha1.MCRemediation{policy("a", off, ""), policy("b", deny, "worker")}, beRefused()},
		"another pool's":       {[]v1alpha1.MCRemediation{policy("a", warn, ""), policy("b", deny, "master")}, warnOf("PathConflict")},
		"off":                  {[]v1alpha1.MCRemediation{policy("a", deny, "master"), policy("b", off, "")}, beSilent()},
		"in conflict":          {[]v1alpha1.MCRemediation{policy("a", deny, ""), policy("b", warn, "")}, warnOf("PathConflict")},
		"invalid":              {[]v1alpha1.MCRemediation{broken}, warnOf("PathConflict")},
	} {
		caches := denying()
		caches.policies = c.policies
		NewWithT(t).Expect(caches.handle(t, request(t, nil, clash()))).To(c.want, name)
	}
}

func TestAnyPoolThatHasAConfigCanRefuseIt(t *testing.T) {
	masked := sim.Config("50-mask", "worker", `"systemd":{"units":[{"name":"kubelet.service","mask":true}]}`)
	for _, pool := range []string{"worker", "infra"} {
		c := denying()
		c.policies = []v1alpha1.MCRemediation{policy("a", off, ""), policy("b", deny, pool)}
		NewWithT(t).Expect(c.handle(t, request(t, nil, masked))).To(And(beRefused(), HaveField("Result.Message", ContainSubstring("in pool "+pool))))
	}
}

func TestWhoIsExempt(t *testing.T) {
	const account = "system:serviceaccount:"
	for user, exempt := range map[string]bool{
		account + "openshift-machine-config-operator:a": true, account + "openshift-cluster-node-tuning-operator:a": true, account + "ours:a": true,
		account + "kube-system:generic-garbage-collector": true, "system:kube-controller-manager": true,
		account + "openshift-gitops:a": false, account + "argocd:a": false, "system:admin": false, "openshift-a": false,
	} {
		r := request(t, nil, clash())
		r.UserInfo.Username = user
		NewWithT(t).Expect(denying().handle(t, r).Allowed).To(Equal(exempt), user)
	}
}

func TestWhateverGoesWrongLetsTheChangeThrough(t *testing.T) {
	g := NewWithT(t)
	for _, failure := range []func() error{func() error { return errors.New("not synced") }, func() error { panic("a bug") }} {
		c := denying()
		c.watched = failure
		g.Expect(c.handle(t, request(t, nil, clash()))).To(warnOf("could not judge"))
	}
	garbled := request(t, nil, nil)
	g.Expect(denying().handle(t, garbled)).To(warnOf("could not judge"))
	garbled.Object.Raw = []byte(`{"spec": "hunter2"}`)
	g.Expect(denying().handle(t, garbled)).To(warnOf("could not judge"))
}

func TestARefusalIsConfirmedFirst(t *testing.T) {
	g, c := NewWithT(t), denying()
	c.catchUp = func(s *cluster.Snapshot) error {
		s.Configs["00-worker"] = mco.ReadConfig(sim.Config("00-worker", "worker", ""))
		return nil
	}
	g.Expect(c.handle(t, request(t, nil, clash()))).To(beSilent())
	c.catchUp = func(*cluster.Snapshot) error { return errors.New("forbidden") }
	g.Expect(c.handle(t, request(t, nil, clash()))).To(warnOf("PathConflict"))
	c.catchUp = func(*cluster.Snapshot) error { return fmt.Errorf("slow: %w", context.DeadlineExceeded) }
	g.Expect(c.handle(t, request(t, nil, clash()))).To(beRefused())
}

func TestTheRequestHasTheLastWordOnItsObject(t *testing.T) {
	g, c := NewWithT(t), denying()
	annotated, edited := clash(), clash()
	annotated.Annotations, edited.Spec.KernelArguments = map[string]string{"a": "b"}, []string{"quiet"}
	g.Expect(c.handle(t, request(t, clash(), annotated))).To(beSilent())
	g.Expect(c.handle(t, request(t, clash(), edited))).To(warnOf("PathConflict"), "the watch has yet to deliver it")
	c.configs["50-clash"] = mco.ReadConfig(clash())
	g.Expect(c.handle(t, request(t, nil, clash()))).To(beRefused(), "the watch has yet to deliver its deletion")
	annotated.Annotations = map[string]string{v1alpha1.AllowChangeAnnotation: "false"}
	g.Expect(c.handle(t, request(t, nil, annotated))).To(beRefused())
}

func TestWarningsAreFewAndPrintable(t *testing.T) {
	var files []string
	for i := range 100 {
		files = append(files, fmt.Sprintf(`{"path":"/usr/%d\n\u001b[31m%s"}`, i, strings.Repeat("x", 1000)))
	}
	c := denying()
	c.policies = nil
	warnings := c.handle(t, request(t, nil, sim.Config("50-many", "worker", `"storage":{"files":[`+strings.Join(files, ",")+`]}`))).Warnings
	NewWithT(t).Expect(warnings).To(And(HaveLen(8), HaveEach(MatchRegexp(`^\PC{1,500}$`)), ContainElement(HavePrefix("There are 93 more"))))
}
