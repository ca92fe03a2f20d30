package sim

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// pointerTo is an API object of type T.
type pointerTo[T any] interface {
	*T
	client.Object
}

// patch changes an object as one of the real components would: under its name, and only if the object is current.
func patch[T any, P pointerTo[T]](ctx context.Context, c *Cluster, manager string, object P, change func()) error {
	return send(object, change, func(before P) error {
		return c.env.Client.Patch(ctx, object, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}), client.FieldOwner(manager))
	})
}

// patchStatus is patch for the status subresource.
func patchStatus[T any, P pointerTo[T]](ctx context.Context, c *Cluster, manager string, object P, change func()) error {
	return send(object, change, func(before P) error {
		return c.env.Client.Status().Patch(ctx, object, client.MergeFrom(before), client.FieldOwner(manager))
	})
}

// send writes a change, if it is one. It takes back a change that is refused: the other parts share the object,
// and must not act on what the server never stored.
func send[T any, P pointerTo[T]](object P, change func(), write func(before P) error) error {
	before := object.DeepCopyObject().(P)
	change()
	if data, err := client.MergeFrom(before).Data(object); err != nil || string(data) == "{}" {
		return err
	}
	err := write(before)
	if err != nil {
		*object = *before
	}
	return err
}
