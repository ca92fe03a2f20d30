// Package execute carries out the steps of a plan. It makes the only writes to objects that are not ours.
package execute

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
)

// FieldOwner is the field manager of all our writes.
const FieldOwner = "mcremediation"

// CLIFieldOwner is the same for what oc mcr writes as the user.
const CLIFieldOwner = FieldOwner + "-cli"

// Request is one step of one repair.
type Request struct {
	v1alpha1.Step
	// ID is unique to this step of this repair, is the same after a restart, and is a DNS label.
	ID string
	// Pool is the pool of the repair's subject.
	Pool string
	// Begun is set for Apply if the action has just reported that its first write was made.
	Begun bool
	// Snapshot is fresh from the API server for Begun, Apply and Undo. For Check it may lag behind.
	Snapshot *cluster.Snapshot
}

// Executor makes the writes of one action. The operator may be killed between any two calls or writes.
type Executor interface {
	// Begun reports whether Apply's first write has been made. If it has, Apply is called to finish the job.
	// If not, Apply is called only while the diagnosis and the policy still ask for the step.
	Begun(ctx context.Context, req Request) (bool, error)
	// Apply makes the step's writes, skipping those that are there already.
	Apply(ctx context.Context, req Request) error
	// Check reports whether the writes have had their effect. It writes nothing.
	Check(ctx context.Context, req Request) (Progress, error)
}

// Undoer is an Executor that can be reversed from what it left on the object that it changed.
type Undoer interface {
	// Undo reverses Apply. It does nothing if there is nothing to reverse.
	Undo(ctx context.Context, req Request) error
}

// Concluder is an Executor that has something to record once Check has said that its step is done.
type Concluder interface {
	// Conclude may be called more than once.
	Conclude(ctx context.Context, req Request, progress Progress) error
}

// Restricted is an Executor whose right is optional.
type Restricted interface {
	// MissingRight completes "the right to" with what the step needs and the client lacks. It is empty if there is no such thing.
	MissingRight(ctx context.Context, step v1alpha1.Step) (string, error)
}

// Progress is how an applied step is getting on.
type Progress struct {
	Done bool
	// Unseen is true if the step is over, and nothing showed whether it was carried out.
	Unseen bool
	// NeedsNoUpdate is true if the host is right as it is now, although the step could have led to an update.
	NeedsNoUpdate bool
	// Message says what the step did, or what it waits for.
	Message string
}

// ErrNotYet is Apply's answer while its next write waits for another controller. The step is allowed anew before each try.
var ErrNotYet = errors.New("the step cannot go on yet")

// Failure is an error that trying again cannot cure. It ends the step; any other error is retried until the deadline.
type Failure struct {
	Reason  v1alpha1.Reason
	Message string
}

func (f *Failure) Error() string { return f.Message }

// AsFailure returns the Failure in err, or nil if err is worth a retry. A write that the API server refuses is one.
func AsFailure(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	if isRefusal(err) {
		return &Failure{Reason: v1alpha1.ReasonStepFailed, Message: err.Error()}
	}
	return nil
}

func isRefusal(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err)
}

// failf ends a step that did not work.
func failf(format string, args ...any) error {
	return &Failure{Reason: v1alpha1.ReasonStepFailed, Message: fmt.Sprintf(format, args...)}
}

// outdatedf ends a step because the cluster is no longer what it was planned for.
func outdatedf(format string, args ...any) error {
	return &Failure{Reason: v1alpha1.ReasonInterrupted, Message: fmt.Sprintf(format, args...)}
}

// Set holds the executors by the name of their action.
type Set map[v1alpha1.Action]Executor

// NewSet returns the executor of every action. The client must not read from a cache.
func NewSet(c client.Client, agents Agents) Set {
	c = client.WithFieldOwner(c, FieldOwner)
	return Set{
		v1alpha1.ActionCreateFIPSConfig:         createFIPSConfig{c},
		v1alpha1.ActionRetargetNode:             retargetNode{Nodes{c}},
		v1alpha1.ActionRestoreFiles:             restoreFiles{agents, Nodes{c}},
		v1alpha1.ActionForceReapply:             forceReapply{agents},
		v1alpha1.ActionRedoOSUpdate:             redoOSUpdate{forceReapply{agents}, Nodes{c}},
		v1alpha1.ActionClearOSTransaction:       clearOSTransaction{agents, Nodes{c}},
		v1alpha1.ActionQuarantineConfig:         quarantineConfig{c},
		v1alpha1.ActionRestoreRenderedConfig:    restoreRenderedConfig{agents},
		v1alpha1.ActionRebuildImage:             rebuildImage{c},
		v1alpha1.ActionHoldControlPlane:         holdControlPlane{machineSet{c}},
		v1alpha1.ActionSyncControlPlaneTemplate: syncControlPlaneTemplate{machineSet{c}},
		v1alpha1.ActionDeleteBlockingPod:        deleteBlockingPod{c},
	}
}
