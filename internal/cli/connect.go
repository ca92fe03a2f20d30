package cli

import (
	"errors"
	"fmt"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/internal/repair/execute"
	"mcremediation.io/operator/internal/scheme"
	"mcremediation.io/operator/internal/version"
)

// restConfig returns the connection that kubectl's flags and the kubeconfig describe.
func (a *app) restConfig() (*rest.Config, error) {
	config, err := a.kube.ToRESTConfig()
	if clientcmd.IsEmptyConfig(err) || err == nil && a.isFallback(config) {
		return nil, errors.New("no cluster is configured: log in with oc login, or pass --kubeconfig")
	} else if err != nil {
		return nil, fmt.Errorf("loading the kubeconfig: %w", err)
	}
	config = rest.CopyConfig(config)
	config.UserAgent = "kubectl-mcr/" + version.Get()
	config.QPS, config.Burst = 50, 300 // as kubectl, so that approving a whole pool is not throttled
	config.WarningHandler = rest.NewWarningWriter(a.ErrOut, rest.WarningWriterOptions{Deduplicate: true})
	return config, nil
}

// isFallback reports whether config is only client-go's guess, localhost:8080, for a user who has no kubeconfig.
func (a *app) isFallback(config *rest.Config) bool {
	if config.Host != clientcmd.ClusterDefaults.Server || *a.kube.APIServer != "" {
		return false
	}
	raw, err := a.kube.ToRawKubeConfigLoader().RawConfig()
	return err == nil && raw.CurrentContext == "" && *a.kube.Context == "" && *a.kube.ClusterName == ""
}

// client returns an uncached client for the Kubernetes, OpenShift and operator types.
func (a *app) client() (client.Client, error) {
	config, err := a.restConfig()
	if err != nil {
		return nil, err
	}
	return client.New(config, client.Options{Scheme: scheme.New(), FieldOwner: execute.CLIFieldOwner})
}
