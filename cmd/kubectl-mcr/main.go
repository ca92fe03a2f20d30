// Command kubectl-mcr is the plugin behind "oc mcr" and "kubectl mcr".
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"mcremediation.io/operator/internal/cli"
)

// softMemoryLimit keeps garbage from doubling what a large input takes, so that the process stays within 512 MiB.
const softMemoryLimit = 380 << 20

func main() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal lets a command clean up. The second ends the process.
	context.AfterFunc(ctx, stop)
	streams := genericiooptions.IOStreams{In: os.Stdin, Out: os.Stdout, ErrOut: os.Stderr}
	os.Exit(cli.Run(ctx, cli.Arguments(os.Args), streams))
}
