// Command stockcache holds the nodes, pools and MachineConfigs in an untuned controller-runtime cache,
// as the yardstick for the manager's memory. It prints a line once it has them, and exits when its input ends.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func main() {
	if err := run(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, kubeconfig string) error {
	scheme := runtime.NewScheme()
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err := errors.Join(err, corev1.AddToScheme(scheme), mcfgv1.Install(scheme)); err != nil {
		return err
	}
	objects, err := cache.New(config, cache.Options{Scheme: scheme})
	if err != nil {
		return err
	}
	for _, kind := range []client.Object{&corev1.Node{}, &mcfgv1.MachineConfigPool{}, &mcfgv1.MachineConfig{}} {
		if _, err := objects.GetInformer(ctx, kind); err != nil {
			return err
		}
	}
	go func() { log.Fatal(objects.Start(ctx)) }()
	objects.WaitForCacheSync(ctx)
	fmt.Println("synced")
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}
