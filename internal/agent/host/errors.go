package host

import (
	"context"
	"errors"
	"fmt"

	"mcremediation.io/operator/internal/agent"
)

var errNoConfig = errors.New("the disk holds no config: " + currentConfigPath + " does not exist")

type wrongBootError struct{ got, want string }

func (e wrongBootError) Error() string {
	return fmt.Sprintf("the host is in boot %s, and the step was planned for boot %s", e.got, e.want)
}

type wrongConfigError struct{ got, want string }

func (e wrongConfigError) Error() string {
	return fmt.Sprintf("the disk holds %s, and the step was planned for %s", e.got, e.want)
}

// refusedError is an error from before a step has left anything for the daemon to act on.
type refusedError struct{ error }

func (e refusedError) Unwrap() error { return e.error }

// refusal passes nil through.
func refusal(err error) error {
	if err == nil {
		return nil
	}
	return refusedError{err}
}

// Failure is the result of a task that ended in err.
func Failure(err error) agent.Result {
	result := agent.Result{Outcome: agent.Failed, Message: err.Error()}
	var wrongConfig wrongConfigError
	switch {
	case errors.As(err, &wrongBootError{}):
		result.Outcome = agent.WrongBoot
	case errors.As(err, &wrongConfig):
		result.Outcome, result.Config = agent.WrongConfig, wrongConfig.got
	case errors.Is(err, errNoConfig):
		result.Outcome = agent.NoConfig
	case errors.Is(err, context.Canceled):
		result.Outcome = agent.Interrupted
	case errors.As(err, &refusedError{}):
		result.Outcome = agent.Refused
	}
	return result
}
