package testenv

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// What Reset keeps: identities and rights, which the server caches, and the server's own objects.
var (
	keptGroups = []string{
		"rbac.authorization.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io", "discovery.k8s.io",
		"flowcontrol.apiserver.k8s.io", "scheduling.k8s.io",
		"events.k8s.io", // a second view of core events
	}
	keptResources  = []string{"namespaces", "serviceaccounts", "services", "endpoints", "ipaddresses", "servicecidrs"}
	keptConfigMaps = []string{"extension-apiserver-authentication", "kube-apiserver-legacy-service-account-token-tracking"}
)

// Reset deletes every object, whatever its finalizers, and forgets the recorded writes. It keeps
// namespaces (with their labels), ServiceAccounts, RBAC, Services, priority classes and CRDs.
// Stop whatever writes to the server first.
func (e *Env) Reset(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for _, resource := range e.wiper.resources {
		group.Go(func() error {
			if err := e.wiper.wipe(ctx, resource); err != nil {
				return fmt.Errorf("deleting all %s: %w", resource.Resource, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return e.audit.forget()
}

// wiper deletes the objects of every resource that the server had when it started.
type wiper struct {
	client    metadata.Interface
	resources []schema.GroupVersionResource
}

func newWiper(config *rest.Config) (*wiper, error) {
	metadataClient, err := metadata.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	discoveryClient, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	// The aggregated document lags behind new CRDs.
	lists, err := discoveryClient.WithLegacy().ServerPreferredResources()
	if err != nil {
		return nil, err
	}
	deletable := discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "delete"}}, lists)
	resources, err := discovery.GroupVersionResources(deletable)
	w := &wiper{client: metadataClient}
	for resource := range resources {
		if !slices.Contains(keptGroups, resource.Group) && !slices.Contains(keptResources, resource.Resource) {
			w.resources = append(w.resources, resource)
		}
	}
	return w, err
}

func (w *wiper) wipe(ctx context.Context, resource schema.GroupVersionResource) error {
	list, err := w.client.Resource(resource).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, obj := range list.Items {
		if belongsToServer(&obj) {
			continue
		}
		if err := remove(ctx, w.client.Resource(resource).Namespace(obj.Namespace), &obj); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

func belongsToServer(obj *metav1.PartialObjectMetadata) bool {
	return obj.Namespace == metav1.NamespaceSystem &&
		(slices.Contains(keptConfigMaps, obj.Name) || obj.Labels["apiserver.kubernetes.io/identity"] != "")
}

func remove(ctx context.Context, objects metadata.ResourceInterface, obj *metav1.PartialObjectMetadata) error {
	if len(obj.Finalizers) > 0 {
		patch := []byte(`{"metadata":{"finalizers":null}}`)
		if _, err := objects.Patch(ctx, obj.Name, types.MergePatchType, patch, metav1.PatchOptions{}); err != nil {
			return err
		}
	}
	return objects.Delete(ctx, obj.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)),
		PropagationPolicy:  new(metav1.DeletePropagationBackground),
	})
}
