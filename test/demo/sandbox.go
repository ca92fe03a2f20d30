package main

import (
	"context"
	"fmt"
	"os"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

const instructions = `
The cluster is running. In another terminal, from this directory:

  export KUBECONFIG=%[1]s/kubeconfig PATH="$PATH:%[2]s:%[3]s"
  kubectl get nodes,machineconfigpools

Break it:

  kubectl apply -f %[1]s/50-realtime-kernel.yaml     # %[5]s
  kubectl apply -f %[1]s/99-worker-autofs.yaml       # fails after the drain; then delete it
  kubectl apply -f %[1]s/10-crio-default-env.yaml    # clashes with a file
  echo edited >> %[1]s/nodes/worker-1/etc/chrony.conf

Look, and let it repair. A plan waits for the policy's gracePeriod, which is 2m unless you shorten it.

  kubectl mcr diagnose
  kubectl apply -f config/samples/default.yaml
  kubectl mcr status
  curl http://%[4]s/metrics

Ctrl-C stops the cluster and removes its files. What happens is shown below.

`

func (s *stage) sandbox(ctx context.Context) error {
	for _, config := range []*mcfgv1.MachineConfig{realtimeConfig(), autofsConfig(), clashingConfig(s.release)} {
		if err := s.save(config)(ctx); err != nil {
			return err
		}
	}
	realtimeEffect := "loses FIPS"
	if s.release != oldRelease {
		realtimeEffect = "harmless here; it loses FIPS in: make sandbox OPENSHIFT=" + oldRelease
	}
	fmt.Printf(instructions, s.dir, os.Getenv("MCR_BIN_DIR"), os.Getenv("KUBEBUILDER_ASSETS"), s.manager.MetricsAddress, realtimeEffect)
	err := wait.PollUntilContextCancel(ctx, 3*pollInterval, true, func(ctx context.Context) (bool, error) {
		_, err := s.look(ctx)
		return false, err
	})
	if ctx.Err() != nil {
		fmt.Println("\nStopping...")
		return nil //nolint:nilerr // Ctrl-C is how a sandbox ends
	}
	return err
}
