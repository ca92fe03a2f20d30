package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"mcremediation.io/operator/internal/cluster"
)

// source is where a command gets its cluster from: the dumps named by --from, or else the API server.
type source struct{ paths []string }

func (s *source) addFlag(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&s.paths, "from", nil,
		"Read a must-gather, archive, directory or file instead of the cluster; - is standard input. May be repeated")
}

// snapshot reads the cluster. The warnings, which it has also printed, name the files that could not be read.
func (s *source) snapshot(context.Context, *app) (snapshot *cluster.Snapshot, warnings []string, err error) {
	return nil, nil, errors.ErrUnsupported
}
