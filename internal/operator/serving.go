package operator

import (
	"sigs.k8s.io/controller-runtime/pkg/metrics/filters"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

// +kubebuilder:rbac:groups=authentication.k8s.io,resources=tokenreviews,verbs=create
// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create

// MetricsOptions say how metrics are served.
type MetricsOptions struct {
	// Address is where to listen. "0" is nowhere.
	Address string
	// Secure asks for TLS, and for a token that may get /metrics.
	Secure bool
	// CertDir holds the certificate and its key, which are reloaded when they change. Without them, one is self-signed.
	CertDir, CertName, KeyName string
}

func (o MetricsOptions) server() metricsserver.Options {
	options := metricsserver.Options{BindAddress: o.Address, SecureServing: o.Secure, CertDir: o.CertDir, CertName: o.CertName, KeyName: o.KeyName}
	if o.Secure {
		options.FilterProvider = filters.WithAuthenticationAndAuthorization
	}
	return options
}
