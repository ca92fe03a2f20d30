package live

import (
	"errors"

	configclient "github.com/openshift/client-go/config/clientset/versioned/typed/config/v1"
	machinesetclient "github.com/openshift/client-go/machine/clientset/versioned/typed/machine/v1"
	machineclient "github.com/openshift/client-go/machine/clientset/versioned/typed/machine/v1beta1"
	mcfgclient "github.com/openshift/client-go/machineconfiguration/clientset/versioned/typed/machineconfiguration/v1"
	operatorclient "github.com/openshift/client-go/operator/clientset/versioned/typed/operator/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	certificatesclient "k8s.io/client-go/kubernetes/typed/certificates/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	policyclient "k8s.io/client-go/kubernetes/typed/policy/v1"
	oldpolicyclient "k8s.io/client-go/kubernetes/typed/policy/v1beta1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
)

// clients are the typed clients of the API groups that we read. They share one connection.
type clients struct {
	core         coreclient.CoreV1Interface
	policy       policyclient.PolicyV1Interface
	oldPolicy    oldpolicyclient.PolicyV1beta1Interface
	certificates certificatesclient.CertificatesV1Interface
	mcfg         mcfgclient.MachineconfigurationV1Interface
	config       configclient.ConfigV1Interface
	machine      machineclient.MachineV1beta1Interface
	machineSet   machinesetclient.MachineV1Interface
	operator     operatorclient.OperatorV1Interface
	metadata     metadata.Interface
	// dynamic is for KubeVirt, whose typed client would bring all of its dependencies.
	dynamic dynamic.Interface
}

func newClients(config *rest.Config) (*clients, error) {
	custom := withContentType(config, runtime.ContentTypeJSON)
	builtIn := withContentType(config, runtime.ContentTypeProtobuf)
	httpClient, err := rest.HTTPClientFor(custom)
	if err != nil {
		return nil, err
	}
	var (
		c    clients
		errs [11]error
	)
	c.core, errs[0] = coreclient.NewForConfigAndClient(builtIn, httpClient)
	c.policy, errs[1] = policyclient.NewForConfigAndClient(builtIn, httpClient)
	c.oldPolicy, errs[2] = oldpolicyclient.NewForConfigAndClient(builtIn, httpClient)
	c.mcfg, errs[3] = mcfgclient.NewForConfigAndClient(custom, httpClient)
	c.config, errs[4] = configclient.NewForConfigAndClient(custom, httpClient)
	c.machine, errs[5] = machineclient.NewForConfigAndClient(custom, httpClient)
	c.machineSet, errs[6] = machinesetclient.NewForConfigAndClient(custom, httpClient)
	c.metadata, errs[7] = metadata.NewForConfigAndClient(custom, httpClient)
	c.certificates, errs[8] = certificatesclient.NewForConfigAndClient(builtIn, httpClient)
	c.operator, errs[9] = operatorclient.NewForConfigAndClient(custom, httpClient)
	c.dynamic, errs[10] = dynamic.NewForConfigAndClient(custom, httpClient)
	return &c, errors.Join(errs[:]...)
}

func withContentType(config *rest.Config, contentType string) *rest.Config {
	config = rest.CopyConfig(config)
	config.ContentType = contentType
	config.AcceptContentTypes = contentType + ", */*"
	if config.UserAgent == "" {
		config.UserAgent = rest.DefaultKubernetesUserAgent()
	}
	if config.QPS == 0 {
		// The default of five requests a second would throttle small pages. We bound our concurrency instead.
		config.QPS = -1
	}
	return config
}
