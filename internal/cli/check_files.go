package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"mcremediation.io/operator/internal/change"
	"mcremediation.io/operator/internal/report"
	"mcremediation.io/operator/internal/source/proposal"
	"mcremediation.io/operator/internal/text"
	"mcremediation.io/operator/internal/verdict"
	"mcremediation.io/operator/internal/version"
)

func (c *checkCommand) checkChange(ctx context.Context, request proposal.Request) error {
	outcome, batches, err := readProposal(ctx, request)
	if err != nil {
		return err
	}
	warnings, err := c.judge(ctx, outcome, batches)
	if err == nil {
		err = c.printChange(report.OfChange(outcome, c.release, warnings))
	}
	switch {
	case err != nil || len(outcome.Findings) > 0:
		return exitFor(len(outcome.Findings), err)
	case len(outcome.Unjudged) > 0:
		return errors.New("not everything could be judged, so the change is not known to be sound")
	case len(batches) == 0 && outcome.Count(verdict.Sound) == 0:
		// A path that has gone wrong in a pipeline must not pass.
		return fmt.Errorf("there is no MachineConfig in %s", text.List(request.Paths))
	}
	return nil
}

// readProposal gives up when it is interrupted, even while it waits for a pipe or a terminal.
func readProposal(ctx context.Context, request proposal.Request) (*verdict.Outcome, []verdict.Batch, error) {
	type result struct {
		outcome *verdict.Outcome
		batches []verdict.Batch
		err     error
	}
	done := make(chan result, 1)
	go func() {
		outcome, batches, err := proposal.Read(request)
		done <- result{outcome, batches, err}
	}()
	select {
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	case r := <-done:
		return r.outcome, r.batches, r.err
	}
}

// judge reads the cluster only if there is something to judge against it.
func (c *checkCommand) judge(ctx context.Context, outcome *verdict.Outcome, batches []verdict.Batch) (warnings []string, err error) {
	preview := func(b verdict.Batch) change.Preview { return change.CheckAlone(c.release, b.Proposal) }
	if c.release == "" && len(batches) > 0 {
		snapshot, unread, err := c.from.snapshot(ctx, c.app)
		if err != nil {
			return nil, err
		}
		if len(snapshot.Pools) == 0 {
			return nil, errors.New("there is no MachineConfigPool to check against")
		}
		warnings, preview = unread, func(b verdict.Batch) change.Preview { return change.Check(snapshot, b.Over(snapshot.Settings)) }
	}
	for _, batch := range batches {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		outcome.Add(batch, preview(batch))
	}
	if len(warnings) > 0 {
		outcome.Doubt("Not all of " + c.from.name() + " could be read, and what is missing may hide a fault.")
	}
	return warnings, nil
}

func (c *checkCommand) printChange(answer report.Change) error {
	if c.output.format != formatSARIF {
		return c.print(c.output.format, answer)
	}
	directory, err := os.Getwd()
	if err != nil {
		return err
	}
	return new(formatJSON).print(c.Out, answer.SARIF(version.Get(), directory), nil)
}
