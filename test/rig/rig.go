// Package rig runs the operator against a simulated cluster on a real API server, for tests. The operator
// has only its own ServiceAccount's rights, and when a test ends its writes and their outcomes are checked against the invariants.
package rig

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/invariants"
	"mcremediation.io/operator/test/manager"
	"mcremediation.io/operator/test/sim"
	"mcremediation.io/operator/test/testenv"
)

// User is the operator's name in the API server's record.
var User = testenv.ServiceAccountUser(manager.Namespace, manager.Account)

// Main runs a package's tests on the servers, and closes them.
func Main(m *testing.M, servers ...*testenv.Pool) {
	log.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	os.Exit(testenv.Run(m, servers...))
}

// Rig is one test's cluster.
type Rig struct {
	*gomega.WithT
	*testenv.Env
	T   testing.TB
	Sim *sim.Cluster
	// Unchecked turns off the check of the invariants, for a test that breaks them on purpose.
	Unchecked bool

	operator operatorState
	witness  witness
	nodes    []string
}

// New starts a cluster with these pools, and no operator yet. The server must keep an audit log.
func New(t testing.TB, env *testenv.Env, options sim.Options, pools ...sim.Pool) *Rig {
	t.Helper()
	r := &Rig{WithT: gomega.NewWithT(t), Env: env, T: t}
	r.SetDefaultEventuallyTimeout(2 * time.Minute) // only a failing test waits for so long
	r.SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	var err error
	options.Agent, err = testenv.Binary("node-agent")
	r.Must(err)
	options.Dir, options.Retry, options.Reboot = t.TempDir(), 100*time.Millisecond, 200*time.Millisecond
	r.Sim, err = sim.Start(t.Context(), env, options)
	r.Must(err)
	t.Cleanup(r.close)
	for _, pool := range pools {
		r.Must(r.Sim.AddPool(t.Context(), pool))
		for i := range pool.Nodes {
			r.nodes = append(r.nodes, fmt.Sprintf("%s-%d", pool.Name, i))
		}
	}
	return r
}

// Install applies the namespace and the rights of config/.
func (r *Rig) Install() {
	r.Must(manager.Install(r.T.Context(), r.Env))
}

func (r *Rig) close() {
	r.StopOperator()
	if !r.Unchecked {
		for _, violation := range r.Violations() {
			r.T.Error("invariant broken:", violation)
		}
		for _, node := range r.nodes {
			if r.Sim.Counts(node).Undrained > 0 {
				r.T.Errorf("%s was rebooted with its workloads on it", node)
			}
		}
	}
	if strings.Contains(r.Log(), invariants.Secret) {
		r.T.Error("the operator's log holds a file's contents")
	}
	if r.T.Failed() {
		r.T.Log(r.describe())
	}
	r.Must(r.Sim.Stop())
}

func (r *Rig) describe() string {
	const logTail = 8000
	var nodes corev1.NodeList
	var repairs v1alpha1.MCRepairList
	text := fmt.Sprintln("simulation:", r.Sim.Failure(), r.Client.List(context.Background(), &nodes), r.Client.List(context.Background(), &repairs))
	for _, n := range nodes.Items {
		a := n.Annotations
		text += fmt.Sprintf("%s ready=%t cordoned=%t %.24s -> %.24s %s %.30s %+v %q\n", n.Name, sim.Ready(&n), n.Spec.Unschedulable,
			a[sim.CurrentConfig], a[sim.DesiredConfig], a[sim.State], a[sim.LastAppliedDrain], r.Sim.Counts(n.Name), a[sim.Reason])
	}
	for _, repair := range repairs.Items {
		text += fmt.Sprintln(repair.Name, repair.Status.Finding.Cause, repair.Status.Phase, repair.Status.Reason, Actions(&repair), repair.Status.Message)
	}
	logged := r.Log()
	return text + logged[max(len(logged)-logTail, 0):]
}

// Must fails the test on an error.
func (r *Rig) Must(err error) {
	r.T.Helper()
	r.Expect(err).NotTo(gomega.HaveOccurred())
}

// Create creates objects as the administrator.
func (r *Rig) Create(objects ...client.Object) {
	r.T.Helper()
	for _, object := range objects {
		r.Must(r.Client.Create(r.T.Context(), object, client.FieldOwner("kubectl")))
	}
}

// Delete deletes an object as the administrator.
func (r *Rig) Delete(object client.Object) {
	r.T.Helper()
	r.Must(r.Client.Delete(r.T.Context(), object))
}

// Edit patches in what change does to an object, as the administrator.
func (r *Rig) Edit(object client.Object, change func()) {
	r.T.Helper()
	before := object.DeepCopyObject().(client.Object)
	change()
	r.Must(r.Client.Patch(r.T.Context(), object, client.MergeFrom(before), client.FieldOwner("kubectl")))
}

// Get returns a cluster-scoped object.
func Get[T any, P interface {
	*T
	client.Object
}](r *Rig, name string) P {
	r.T.Helper()
	object := P(new(T))
	r.Must(r.Client.Get(r.T.Context(), client.ObjectKey{Name: name}, object))
	return object
}

// Policy creates the policy "default". It has no grace period, unless a change gives it one.
func (r *Rig) Policy(changes ...func(*v1alpha1.MCRemediationSpec)) *v1alpha1.MCRemediation {
	r.T.Helper()
	policy := &v1alpha1.MCRemediation{ObjectMeta: metav1.ObjectMeta{Name: "default"}, Spec: v1alpha1.MCRemediationSpec{GracePeriod: &metav1.Duration{}}}
	for _, change := range changes {
		change(&policy.Spec)
	}
	r.Create(policy)
	return policy
}

// Automatic allows the repairs of nodes without approval.
func Automatic(spec *v1alpha1.MCRemediationSpec) {
	spec.Actions.RestoreFiles, spec.Actions.ForceReapply = v1alpha1.PermissionAutomatic, v1alpha1.PermissionAutomatic
}
