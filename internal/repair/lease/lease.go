// Package lease speaks the medik8s node Lease protocol, by which remediators and maintenance tools
// keep off a node that one of them is disrupting.
package lease

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/internal/cluster"
)

const (
	// Namespace is where every party keeps its node Leases.
	Namespace = "medik8s-leases"
	// OperatorHolder is the operator's identity. It is the same for every replica, so a Lease outlives a restart.
	OperatorHolder = "mcremediation"
	// CLIHolder starts the identity of each run of oc mcr repair.
	CLIHolder = "mcremediation-cli"

	// LeaderName is the name of the operator's leader Lease, in its own namespace.
	LeaderName = "mcremediation-leader"

	// duration outlasts a single node's reboot, when there is no API server to renew with.
	duration = 30 * time.Minute
	// RenewAfter is the age at which a held Lease is renewed.
	RenewAfter = 5 * time.Minute
	// clockSkew is how far ahead another party's clock may be. By the protocol a Lease that was renewed in the
	// future is void, but taking one that was renewed a moment ago would be worse than waiting.
	clockSkew = time.Minute

	namePrefix = "node-"
)

// +kubebuilder:rbac:groups=coordination.k8s.io,resources=leases,verbs=get;list;watch;create;update;delete
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=create

// ErrHeld means that another party holds the Lease.
var ErrHeld = errors.New("another party holds the node's Lease")

// Lease is what matters of a node's Lease.
type Lease struct {
	Node    string
	Holder  string
	Renewed time.Time
	Expires time.Time
}

// Valid reports whether the Lease binds other parties. That depends on its times alone, not on its holder.
func (l Lease) Valid(now time.Time) bool {
	return !l.Renewed.After(now.Add(clockSkew)) && now.Before(l.Expires)
}

// Ours reports whether the operator or the CLI holds the Lease.
func (l Lease) Ours() bool {
	return l.Holder == OperatorHolder || strings.HasPrefix(l.Holder, CLIHolder)
}

// List returns the node Leases by the name of their node.
func List(ctx context.Context, reader client.Reader) (map[string]Lease, error) {
	var list coordinationv1.LeaseList
	if err := reader.List(ctx, &list, client.InNamespace(Namespace)); err != nil {
		return nil, fmt.Errorf("listing node Leases: %w", err)
	}
	leases := make(map[string]Lease, len(list.Items))
	for i := range list.Items {
		if strings.HasPrefix(list.Items[i].Name, namePrefix) {
			lease := read(&list.Items[i])
			leases[lease.Node] = lease
		}
	}
	return leases, nil
}

func read(object *coordinationv1.Lease) Lease {
	spec := object.Spec
	lease := Lease{Node: strings.TrimPrefix(object.Name, namePrefix), Holder: ptr.Deref(spec.HolderIdentity, "")}
	if spec.RenewTime != nil && spec.LeaseDurationSeconds != nil {
		lease.Renewed = spec.RenewTime.Time
		lease.Expires = lease.Renewed.Add(time.Duration(*spec.LeaseDurationSeconds) * time.Second)
	}
	return lease
}

// Keeper takes, renews and releases Leases under one identity.
type Keeper struct {
	// Client must not read from a cache.
	Client client.Client
	Holder string
}

// Hold takes the node's Lease, or renews it. It returns ErrHeld if another party has it.
func (k Keeper) Hold(ctx context.Context, node *cluster.Node, now time.Time) error {
	object := &coordinationv1.Lease{}
	err := k.Client.Get(ctx, key(node.Name), object)
	if apierrors.IsNotFound(err) {
		return k.create(ctx, node, now)
	}
	if err != nil {
		return err
	}
	if present := read(object); present.Holder != k.Holder {
		if present.Valid(now) {
			return ErrHeld
		}
		k.acquire(object, node, now)
		object.Spec.LeaseTransitions = new(ptr.Deref(object.Spec.LeaseTransitions, 0) + 1)
	}
	renew(object, now)
	return k.Client.Update(ctx, object)
}

func (k Keeper) create(ctx context.Context, node *cluster.Node, now time.Time) error {
	object := &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: Namespace, Name: key(node.Name).Name},
		Spec:       coordinationv1.LeaseSpec{LeaseTransitions: new(int32(0))},
	}
	k.acquire(object, node, now)
	renew(object, now)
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

func (k Keeper) acquire(object *coordinationv1.Lease, node *cluster.Node, now time.Time) {
	object.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "Node", Name: node.Name, UID: node.UID}}
	object.Spec.HolderIdentity = &k.Holder
	object.Spec.AcquireTime = &metav1.MicroTime{Time: now}
}

func renew(object *coordinationv1.Lease, now time.Time) {
	object.Spec.RenewTime = &metav1.MicroTime{Time: now}
	object.Spec.LeaseDurationSeconds = new(int32(duration.Seconds()))
}

// Release deletes the node's Lease if it is ours. Clearing the holder would not free it.
func (k Keeper) Release(ctx context.Context, node string) error {
	object := &coordinationv1.Lease{}
	if err := k.Client.Get(ctx, key(node), object); err != nil || read(object).Holder != k.Holder {
		return client.IgnoreNotFound(err)
	}
	unchanged := client.Preconditions{UID: &object.UID, ResourceVersion: &object.ResourceVersion}
	return client.IgnoreNotFound(k.Client.Delete(ctx, object, unchanged))
}

func key(node string) client.ObjectKey {
	return client.ObjectKey{Namespace: Namespace, Name: namePrefix + node}
}

// Leader returns the namespace in which an operator holds its leader Lease, or "" if none does.
func Leader(ctx context.Context, reader client.Reader, now time.Time) (string, error) {
	var list coordinationv1.LeaseList
	if err := reader.List(ctx, &list, client.MatchingFields{"metadata.name": LeaderName}); err != nil {
		return "", fmt.Errorf("looking for the operator's leader Lease: %w", err)
	}
	for i := range list.Items {
		if held := read(&list.Items[i]); held.Holder != "" && now.Before(held.Expires) {
			return list.Items[i].Namespace, nil
		}
	}
	return "", nil
}
