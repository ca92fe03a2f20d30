package lease

import (
	"context"
	"errors"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/internal/cluster"
)

// ErrHeld means that another party holds the Lease.
var ErrHeld = errors.New("another party holds the Lease")

// Keeper takes, renews and releases Leases under one identity.
type Keeper struct {
	// Client must not read from a cache.
	Client client.Client
	Holder string
}

// Hold takes the node's Lease, or renews it. It returns ErrHeld if another party has it.
// A force replaces the one on record, and nil leaves that.
func (k Keeper) Hold(ctx context.Context, node *cluster.Node, now time.Time, force *Force) error {
	return k.hold(ctx, namePrefix+node.Name, now, duration, func(object *coordinationv1.Lease) {
		object.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "Node", Name: node.Name, UID: node.UID}}
		if force != nil {
			force.writeTo(object)
		}
	})
}

// Release deletes the node's Lease if it is ours. Clearing the holder would not free it.
func (k Keeper) Release(ctx context.Context, node string) error {
	return k.release(ctx, namePrefix+node)
}

func (k Keeper) hold(ctx context.Context, name string, now time.Time, length time.Duration, edit func(*coordinationv1.Lease)) error {
	object, err := k.get(ctx, name)
	if client.IgnoreNotFound(err) != nil {
		return err
	}
	exists := err == nil
	if present := read(object); present.Holder != k.Holder {
		if present.Valid(now) {
			return ErrHeld
		}
		transitions := int32(0)
		if exists {
			transitions = ptr.Deref(object.Spec.LeaseTransitions, 0) + 1
		}
		object.Spec.HolderIdentity, object.Spec.AcquireTime, object.Spec.LeaseTransitions = &k.Holder, &metav1.MicroTime{Time: now}, &transitions
	}
	object.Spec.RenewTime, object.Spec.LeaseDurationSeconds = &metav1.MicroTime{Time: now}, new(int32(length.Seconds()))
	edit(object)
	if exists {
		return k.Client.Update(ctx, object)
	}
	return k.create(ctx, object)
}

// get returns a blank Lease of that name along with an error.
func (k Keeper) get(ctx context.Context, name string) (*coordinationv1.Lease, error) {
	object := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: Namespace, Name: name}}
	return object, k.Client.Get(ctx, client.ObjectKeyFromObject(object), object)
}

func (k Keeper) create(ctx context.Context, object *coordinationv1.Lease) error {
	if err := k.Client.Create(ctx, object); !apierrors.IsNotFound(err) {
		return err
	}
	// Whichever party first needs the namespace makes it.
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: Namespace}}
	if err := k.Client.Create(ctx, namespace); client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	return k.Client.Create(ctx, object)
}

func (k Keeper) release(ctx context.Context, name string) error {
	object, err := k.get(ctx, name)
	if err != nil || read(object).Holder != k.Holder {
		return client.IgnoreNotFound(err)
	}
	unchanged := client.Preconditions{UID: &object.UID, ResourceVersion: &object.ResourceVersion}
	return client.IgnoreNotFound(k.Client.Delete(ctx, object, unchanged))
}
