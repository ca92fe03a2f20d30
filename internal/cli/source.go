package cli

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/drain"
	"mcremediation.io/operator/internal/source/dump"
	"mcremediation.io/operator/internal/source/live"
	"mcremediation.io/operator/internal/text/terminal"
)

// source is where a command gets its cluster from: the dumps named by --from, or else the API server.
type source struct {
	paths []string
	// dryRunEvictions has a live read ask the server about the pods that slow drains have left.
	dryRunEvictions bool
	// surveys has a read go through all pods and budgets too, and leave the result in survey.
	surveys bool
	survey  *drain.Survey
}

func (s *source) name() string {
	if len(s.paths) > 0 {
		return "the dump"
	}
	return "the cluster"
}

func (s *source) addFlag(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&s.paths, "from", nil,
		"Read a must-gather, archive, directory or file instead of the cluster; - is standard input. May be repeated")
}

// snapshot reads the cluster. The warnings, which it has also printed, name what could not be read.
func (s *source) snapshot(ctx context.Context, a *app) (snapshot *cluster.Snapshot, warnings []string, err error) {
	if len(s.paths) > 0 {
		reader := &dump.Reader{Limits: dump.DefaultLimits, Stdin: a.In, AllWorkloads: s.surveys}
		stop := terminal.Progress(a.ErrOut, func() string { return fmt.Sprintf("Read %d files...", reader.Files()) })
		snapshot, warnings, err = reader.Read(ctx, s.paths)
		if err == nil && s.surveys {
			s.survey = reader.Survey()
		}
		stop()
		for _, note := range reader.Notes() {
			a.warn(note)
		}
	} else if snapshot, err = s.liveSnapshot(ctx, a); err == nil {
		warnings = unreadParts(snapshot)
	}
	for _, warning := range warnings {
		a.warn(warning)
	}
	return snapshot, warnings, err
}

func (a *app) liveReader() (*live.Reader, error) {
	config, err := a.restConfig()
	if err != nil {
		return nil, err
	}
	return live.NewReader(config)
}

func (s *source) liveSnapshot(ctx context.Context, a *app) (*cluster.Snapshot, error) {
	config, err := a.restConfig()
	if err != nil {
		return nil, err
	}
	if s.surveys {
		config.QPS = -1 // a survey makes a small request for each node, and only a few at a time
	}
	reader, err := live.NewReader(config)
	if err != nil {
		return nil, err
	}
	reader.DryRunEvictions, reader.SkipsOldRenders = s.dryRunEvictions, s.surveys
	var progress atomic.Pointer[string]
	progress.Store(new("Connecting..."))
	reader.Progress = func(resource string, count int) { progress.Store(new(fmt.Sprintf("Read %d %s...", count, resource))) }
	defer terminal.Progress(a.ErrOut, func() string { return *progress.Load() })()
	snapshot, err := s.readLive(ctx, a, reader)
	if err == nil && len(snapshot.Nodes)+len(snapshot.Pools) == 0 {
		return nil, errors.New("the cluster has no Node and no MachineConfigPool")
	} else if err == nil {
		a.addBlockedRenders(ctx, snapshot)
	}
	return snapshot, err
}

// readLive surveys while it reads the snapshot, since each keeps the server or the client waiting half of the time.
func (s *source) readLive(ctx context.Context, a *app, reader *live.Reader) (snapshot *cluster.Snapshot, err error) {
	if !s.surveys {
		return reader.Snapshot(ctx)
	}
	var unread error
	group, reading := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		snapshot, err = reader.Snapshot(reading)
		return err
	})
	group.Go(func() error {
		s.survey, unread = reader.Survey(reading)
		return ctx.Err()
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	// The answer names what is missing, and this says why.
	if unread != nil {
		a.warn(unread.Error())
	}
	return snapshot, nil
}

// unreadParts warns of the parts that decide which rules apply, and so can hide a finding unnoticed.
// Any other part only adds to a finding, or else the diagnosis itself says what it could not judge without it.
func unreadParts(s *cluster.Snapshot) []string {
	var warnings []string
	for _, part := range []cluster.Part{cluster.PartVersion, cluster.PartTopology} {
		if s.Unread[part] == cluster.GapForbidden {
			warnings = append(warnings, fmt.Sprintf("you may not read the %s, so the answer may be incomplete", part))
		}
	}
	return warnings
}
