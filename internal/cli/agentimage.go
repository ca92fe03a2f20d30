package cli

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/internal/repair/local"
)

// agentImage is the value of --agent-image.
type agentImage string

func (i *agentImage) addFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar((*string)(i), "agent-image", "", "The node agent's image (default: $"+local.ImageVariable+", or the installed operator's)")
}

// find returns "" if nothing names an image.
func (i agentImage) find(ctx context.Context, api client.Reader) string {
	if image := cmp.Or(string(i), os.Getenv(local.ImageVariable)); image != "" {
		return image
	}
	return local.InstalledImage(ctx, api)
}
