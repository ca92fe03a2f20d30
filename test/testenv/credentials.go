package testenv

import (
	"context"
	"fmt"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// tokenSeconds is a week, so that a sandbox can be left running.
const tokenSeconds = 7 * 24 * 60 * 60

// ServiceAccountConfig returns a config that authenticates with a real token of an existing
// ServiceAccount, and so has only the rights that RBAC gives that account.
func (e *Env) ServiceAccountConfig(ctx context.Context, namespace, name string) (*rest.Config, error) {
	return ServiceAccountConfig(ctx, e.Client, e.Config, namespace, name)
}

// ServiceAccountConfig is [Env.ServiceAccountConfig] for a caller that has only an
// administrator's client and config.
func ServiceAccountConfig(ctx context.Context, c client.Client, admin *rest.Config, namespace, name string) (*rest.Config, error) {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	request := &authenticationv1.TokenRequest{
		Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(tokenSeconds))},
	}
	if err := c.SubResource("token").Create(ctx, account, request); err != nil {
		return nil, fmt.Errorf("requesting a token for ServiceAccount %s/%s: %w", namespace, name, err)
	}
	config := rest.AnonymousClientConfig(admin)
	config.BearerToken = request.Status.Token
	return config, nil
}

// ServiceAccountUser returns the user name under which a ServiceAccount appears in [Env.Writes].
func ServiceAccountUser(namespace, name string) string {
	return "system:serviceaccount:" + namespace + ":" + name
}

// peopleGroup has the users of [Env.PersonConfig].
const peopleGroup = "people"

// PersonConfig returns the config of another administrator, whose requests the audit log tells from everyone else's.
func (e *Env) PersonConfig(name string) (*rest.Config, error) {
	person, err := e.server.AddUser(envtest.User{Name: name, Groups: []string{"system:masters", peopleGroup}}, &rest.Config{})
	if err != nil {
		return nil, fmt.Errorf("adding the user %s: %w", name, err)
	}
	return person.Config(), nil
}

// WriteKubeconfig writes a kubeconfig file, readable by its owner only, for [Env.Config] or a
// config from [Env.ServiceAccountConfig].
func WriteKubeconfig(config *rest.Config, path string) error {
	const name = "testenv"
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{
			name: {Server: config.Host, CertificateAuthorityData: config.CAData},
		},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{
			name: {ClientCertificateData: config.CertData, ClientKeyData: config.KeyData, Token: config.BearerToken},
		},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}, path)
}
