// Package testenv runs a real kube-apiserver and etcd for tests and the demo.
//
// The server listens on loopback, enforces RBAC and serves the real OpenShift CRDs. Nothing else
// runs: there is no kubelet, scheduler, garbage collector or namespace controller.
//
// A server takes seconds to start, so a test package shares a few through a [Pool]:
//
//	var servers = testenv.NewPool(2, testenv.Options{Audit: true})
//
//	func TestMain(m *testing.M) { os.Exit(testenv.Run(m, servers)) }
//
//	func TestSomething(t *testing.T) {
//		t.Parallel()
//		env := servers.Borrow(t) // clean, and ours until the test ends
//		...
//	}
//
// A program calls [Start] and [Env.Stop] itself.
package testenv

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	machinev1 "github.com/openshift/api/machine/v1"
	machinev1beta1 "github.com/openshift/api/machine/v1beta1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	operatorv1 "github.com/openshift/api/operator/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"mcremediation.io/operator/api/v1alpha1"
)

// patience bounds a server's start and stop. It is generous because a busy machine is slow.
const patience = 3 * time.Minute

// Options selects a server. The zero value is the current kube-apiserver with the CRDs for
// the MCO's kinds that we read, ClusterOperator, ClusterVersion, Infrastructure and the operator's own types.
type Options struct {
	// OldServer runs kube-apiserver 1.23 from KUBEBUILDER_ASSETS_OLD. It ignores CEL rules,
	// and like OpenShift 4.10 has no MachineConfiguration, MachineConfigNode, MachineOSConfig or MachineOSBuild.
	OldServer bool
	// MachineAPI adds the CRDs for Machine and ControlPlaneMachineSet.
	MachineAPI bool
	// WithoutOperatorCRDs leaves out the CRDs in config/crd/bases.
	WithoutOperatorCRDs bool
	// Audit records every write for [Env.Writes].
	Audit bool
}

// Env is a running API server.
type Env struct {
	// Config has an administrator's credentials (user [AdminUser]) and no client-side rate limit.
	Config *rest.Config
	// Client is an uncached administrator's client that knows every type in [NewScheme].
	Client client.WithWatch

	server *envtest.Environment
	dir    string
	audit  *auditLog
	wiper  *wiper
}

// AdminUser is the user that [Env.Config] authenticates as.
const AdminUser = "admin"

// NewScheme returns a scheme with the Kubernetes, OpenShift and operator types.
func NewScheme() *runtime.Scheme {
	builder := runtime.NewSchemeBuilder(
		clientgoscheme.AddToScheme,
		apiextensionsv1.AddToScheme,
		configv1.Install,
		mcfgv1.Install,
		operatorv1.Install,
		machinev1.Install,
		machinev1beta1.Install,
		v1alpha1.AddToScheme,
	)
	scheme := runtime.NewScheme()
	utilruntime.Must(builder.AddToScheme(scheme))
	return scheme
}

// Start starts a server and installs its CRDs. The caller must call [Env.Stop].
func Start(opts Options) (*Env, error) {
	server, err := newServer(opts)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "testenv-")
	if err != nil {
		return nil, err
	}
	env := &Env{server: server, dir: dir}
	if err := env.start(opts); err != nil {
		return nil, errors.Join(fmt.Errorf("starting the API server: %w", err), env.Stop())
	}
	return env, nil
}

func (e *Env) start(opts Options) (err error) {
	if opts.Audit {
		if e.audit, err = newAuditLog(e.dir, e.server.ControlPlane.GetAPIServer()); err != nil {
			return err
		}
	}
	config, err := e.server.Start()
	if err != nil {
		return err
	}
	e.Config = rest.CopyConfig(config)
	e.Config.QPS = -1
	e.Config.WarningHandler = rest.NoWarnings{}
	if e.Client, err = client.NewWithWatch(e.Config, client.Options{Scheme: e.server.Scheme}); err != nil {
		return err
	}
	if e.wiper, err = newWiper(e.Config); err != nil {
		return err
	}
	return e.audit.forget()
}

// Stop stops the server and removes its files. Open watches delay it, so stop clients first.
func (e *Env) Stop() error {
	return errors.Join(e.server.Stop(), os.RemoveAll(e.dir))
}

func newServer(opts Options) (*envtest.Environment, error) {
	assets, err := assetsDir(opts.OldServer)
	if err != nil {
		return nil, err
	}
	crds, err := crdPaths(opts)
	if err != nil {
		return nil, err
	}
	server := &envtest.Environment{
		Scheme:                   NewScheme(),
		UseExistingCluster:       new(false), // whatever the environment says: Reset wipes the cluster
		ErrorIfCRDPathMissing:    true,
		CRDInstallOptions:        envtest.CRDInstallOptions{Paths: crds, MaxTime: patience},
		ControlPlaneStartTimeout: patience,
		ControlPlaneStopTimeout:  patience,
	}
	server.ControlPlane.Etcd = &envtest.Etcd{Path: filepath.Join(assets, "etcd")}
	apiServer := server.ControlPlane.GetAPIServer()
	apiServer.Path = filepath.Join(assets, "kube-apiserver")
	apiServer.Configure().
		Set("enable-priority-and-fairness", "false").
		// No controller would lift the not-ready taint that this plugin puts on each new Node.
		Append("disable-admission-plugins", "TaintNodesByCondition")
	return server, nil
}

func assetsDir(old bool) (string, error) {
	variable := "KUBEBUILDER_ASSETS"
	if old {
		variable += "_OLD"
	}
	dir := os.Getenv(variable)
	if dir == "" {
		return "", fmt.Errorf("%s is not set: use `make test`, which finds kube-apiserver and etcd", variable)
	}
	for _, binary := range []string{"kube-apiserver", "etcd"} {
		if _, err := os.Stat(filepath.Join(dir, binary)); err != nil {
			return "", fmt.Errorf("%s must name a directory that holds %s: %w", variable, binary, err)
		}
	}
	return dir, nil
}
