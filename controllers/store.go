package controllers

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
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
	// deleted has when the cache lost each repair lately. That can be before the reply to our last write has come.
	deleted map[types.UID]time.Time
}

type written struct {
	repair *v1alpha1.MCRepair
	at     time.Time
}

func newStore(c client.Client) *store {
	return &store{client: c, written: map[string]written{}, deleted: map[types.UID]time.Time{}}
}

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

// forget keeps a write of ours from standing in for a repair that has been deleted, whose step must then be withdrawn.
func (s *store) forget(uid types.UID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.deleted[uid] = time.Now()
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
		if _, gone := s.deleted[w.repair.UID]; gone || time.Since(w.at) > maxCacheLag {
			delete(s.written, name)
		} else if !fresh {
			ahead[name] = w.repair
		}
	}
	maps.DeleteFunc(s.deleted, func(_ types.UID, at time.Time) bool { return time.Since(at) > passTimeout })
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

func newer(a, b *v1alpha1.MCRepair) bool {
	order, err := resourceversion.CompareResourceVersion(a.ResourceVersion, b.ResourceVersion)
	return err == nil && order > 0
}
