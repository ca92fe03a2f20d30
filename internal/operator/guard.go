package operator

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/guard"
)

// GuardPath is where the guard answers.
const GuardPath = "/guard"

// GuardOptions say how the guard is served.
type GuardOptions struct {
	// Address is where to listen. "0" and "" are nowhere.
	Address string
	// CertDir holds tls.crt and tls.key, which are reloaded when they change. Nothing listens until they are there.
	CertDir string
}

type guardServer struct {
	server  webhook.Server
	mgr     manager.Manager
	certDir string
}

func addGuard(mgr manager.Manager, watched guard.Cluster, o Options) error {
	if o.Guard.Address == "" || o.Guard.Address == "0" {
		return nil
	}
	host, portText, err := net.SplitHostPort(o.Guard.Address)
	port, _ := strconv.ParseUint(portText, 10, 16)
	if err != nil || port == 0 || o.Guard.CertDir == "" {
		return fmt.Errorf("the guard needs an address such as :9443, and a directory for its certificate: got %q and %q", o.Guard.Address, o.Guard.CertDir)
	}
	onlyHTTP1 := func(config *tls.Config) { config.NextProtos = []string{"http/1.1"} }
	server := webhook.NewServer(webhook.Options{Host: host, Port: int(port), CertDir: o.Guard.CertDir, TLSOpts: []func(*tls.Config){onlyHTTP1}})
	server.Register(GuardPath, &webhook.Admission{Handler: &guard.Guard{Cluster: watched, Policies: mgr.GetCache(), Namespace: o.Namespace}})
	return mgr.Add(guardServer{server: server, mgr: mgr, certDir: o.Guard.CertDir})
}

// NeedLeaderElection is false, since the Service sends requests to any replica.
func (guardServer) NeedLeaderElection() bool { return false }

// Start waits for the certificate, which comes with the guard's manifest. Repairs go on if the guard cannot be served.
func (g guardServer) Start(ctx context.Context) error {
	const interval = 2 * time.Second
	reported := ""
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if _, err := os.Stat(filepath.Join(g.certDir, "tls.crt")); err != nil {
			return
		}
		ctx, cancel := context.WithCancel(ctx) // ends the certificate's watcher of a try that fails
		defer cancel()
		// A replica that does not lead has yet to watch the policies.
		_, err := g.mgr.GetCache().GetInformer(ctx, &v1alpha1.MCRemediation{})
		if err == nil {
			err = g.server.Start(ctx)
		}
		if err != nil && ctx.Err() == nil && err.Error() != reported {
			reported = err.Error()
			g.mgr.GetLogger().Error(err, "Cannot serve the guard")
		}
	}, interval)
	return nil
}
