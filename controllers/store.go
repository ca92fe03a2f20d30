package controllers

import (
	"context"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
)

// maxCacheLag is how long a write of ours is trusted over a cache that does not show it.
const maxCacheLag = 10 * time.Second

// store keeps repairs in the API server. It remembers its writes until the cache shows them:
// otherwise every pass in between would make them again, only to meet a conflict.
type store struct {
	client client.Client

	mu      sync.Mutex
	written map[string]written
}

type written struct {
	repair *v1alpha1.MCRepair
	at     time.Time
}

func newStore(c client.Client) *store { return &store{client: c, written: map[string]written{}} }

func (s *store) Create(ctx context.Context, r *v1alpha1.MCRepair) error {
	return s.remember(r, s.client.Create(ctx, r))
}

func (s *store) SaveStatus(ctx context.Context, r *v1alpha1.MCRepair) error {
	return s.remember(r, s.client.Status().Update(ctx, r))
}

func (s *store) SaveLabels(ctx context.Context, r *v1alpha1.MCRepair) error {
	unlabelled := r.DeepCopy()
	unlabelled.Labels = nil
	return s.remember(r, s.client.Patch(ctx, r, client.MergeFrom(unlabelled)))
}

func (s *store) Delete(ctx context.Context, r *v1alpha1.MCRepair) error {
	return client.IgnoreNotFound(s.client.Delete(ctx, r, client.Preconditions{UID: &r.UID, ResourceVersion: &r.ResourceVersion}))
}

func (s *store) remember(r *v1alpha1.MCRepair, err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		delete(s.written, r.Name)
		return fmt.Errorf("writing MCRepair %s: %w", r.Name, err)
	}
	r.ManagedFields = nil // the server keeps them if an update has none
	s.written[r.Name] = written{repair: r.DeepCopy(), at: time.Now()}
	return nil
}

// list returns the repairs, which must not be changed: they may be the cache's own.
func (s *store) list(ctx context.Context, reader client.Reader, fresh bool) ([]*v1alpha1.MCRepair, error) {
	var list v1alpha1.MCRepairList
	if err := reader.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing repairs: %w", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	ahead := map[string]*v1alpha1.MCRepair{}
	for name, w := range s.written {
		if time.Since(w.at) > maxCacheLag {
			delete(s.written, name)
		} else if !fresh {
			ahead[name] = w.repair
		}
	}
	repairs := make([]*v1alpha1.MCRepair, len(list.Items))
	for i := range list.Items {
		repairs[i] = &list.Items[i]
		if ours := ahead[repairs[i].Name]; ours != nil && newer(ours, repairs[i]) {
			repairs[i] = ours
		} else if !fresh {
			delete(s.written, repairs[i].Name)
		}
		delete(ahead, repairs[i].Name)
	}
	for _, unseen := range ahead {
		repairs = append(repairs, unseen)
	}
	return repairs, nil
}

// ahead reports whether a write of ours stands in for the cache. If its repair has been deleted, no event says when that ends.
func (s *store) ahead() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.written) > 0
}

func newer(a, b *v1alpha1.MCRepair) bool {
	order, err := resourceversion.CompareResourceVersion(a.ResourceVersion, b.ResourceVersion)
	return err == nil && order > 0
}
