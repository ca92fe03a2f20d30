package manager

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"mcremediation.io/operator/test/testenv"
)

// Guard is where a manager is to serve the guard.
type Guard struct{ Address, CertDir string }

// NewGuard picks a port, and a directory that has no certificate yet.
func NewGuard(dir string) (Guard, error) {
	address, err := FreeAddress()
	g := Guard{Address: address, CertDir: filepath.Join(dir, "guard-tls")}
	return g, errors.Join(err, os.Mkdir(g.CertDir, 0o700))
}

// Flags are the manager's arguments for it.
func (g Guard) Flags() []string {
	return []string{"--guard-bind-address", g.Address, "--guard-cert-path", g.CertDir}
}

// Install applies config/guard, does for it what OpenShift's service CA and a kubelet would, and waits until the guard answers.
// There is no pod network, so the webhook gets a URL on loopback in place of its Service.
func (g Guard) Install(ctx context.Context, env *testenv.Env) error {
	certificate, key, certErr := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	webhook, readErr := shippedWebhook()
	if err := errors.Join(certErr, readErr); err != nil {
		return err
	}
	target := &webhook.Webhooks[0].ClientConfig
	*target = admissionregistrationv1.WebhookClientConfig{URL: new("https://" + g.Address + *target.Service.Path), CABundle: certificate}
	err := errors.Join(
		os.WriteFile(filepath.Join(g.CertDir, "tls.key"), key, 0o600), os.WriteFile(filepath.Join(g.CertDir, "tls.crt"), certificate, 0o600),
		env.Client.Create(ctx, webhook))
	if err != nil {
		return err
	}
	user, err := NewWarnedClient(env.Config, env)
	if err != nil {
		return err
	}
	return wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		err := user.Create(ctx, &mcfgv1.MachineConfig{ObjectMeta: metav1.ObjectMeta{Name: "for-no-pool"}}, client.DryRunAll)
		return len(user.Warnings()) > 0, err
	})
}

func shippedWebhook() (*admissionregistrationv1.ValidatingWebhookConfiguration, error) {
	path, err := testenv.RepoPath("config/guard/webhook.yaml")
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	webhook := &admissionregistrationv1.ValidatingWebhookConfiguration{}
	return webhook, errors.Join(err, yaml.UnmarshalStrict(data, webhook))
}

// WarnedClient keeps the warnings that oc would print.
type WarnedClient struct {
	client.Client

	mu       sync.Mutex
	warnings []string
}

// NewWarnedClient returns one for the user of a config.
func NewWarnedClient(config *rest.Config, env *testenv.Env) (*WarnedClient, error) {
	c := &WarnedClient{}
	config = rest.CopyConfig(config)
	config.WarningHandlerWithContext = c
	var err error
	c.Client, err = client.New(config, client.Options{Scheme: env.Client.Scheme(), Mapper: env.Client.RESTMapper()})
	return c, err
}

// HandleWarningHeaderWithContext is called by the client.
func (c *WarnedClient) HandleWarningHeaderWithContext(_ context.Context, _ int, _, text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.warnings = append(c.warnings, text)
}

// Warnings returns those that have come since the last call.
func (c *WarnedClient) Warnings() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	warnings := c.warnings
	c.warnings = nil
	return warnings
}
