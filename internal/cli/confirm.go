package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"mcremediation.io/operator/internal/text/terminal"
)

var (
	errDeclined = errors.New("not confirmed: nothing was changed")
	errNoAnswer = errors.New("standard input gave no answer, so nothing was changed: pass --yes to go ahead without being asked")
)

// confirmation asks before a change, unless --yes was given.
type confirmation struct{ yes bool }

func (c *confirmation) addFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&c.yes, "yes", "y", false, "Do not ask for confirmation")
}

// ask returns nil if the user agrees, errDeclined if not, and errNoAnswer if there is nobody to ask.
func (c *confirmation) ask(ctx context.Context, a *app, question string) error {
	if c.yes {
		return nil
	}
	fmt.Fprintf(a.ErrOut, "%s [y/N] ", question)
	answer, err := terminal.ReadLine(ctx, a.In)
	if err != nil || !terminal.Is(a.In) {
		fmt.Fprintln(a.ErrOut) // no newline was echoed
	}
	switch answer = strings.ToLower(strings.TrimSpace(answer)); {
	case errors.Is(err, io.EOF):
		return errNoAnswer
	case err != nil:
		return fmt.Errorf("reading the answer: %w", err)
	case answer == "y" || answer == "yes":
		return nil
	default:
		return errDeclined
	}
}
