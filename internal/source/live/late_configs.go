package live

import (
	"context"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"

	"mcremediation.io/operator/internal/cluster"
)

const confirmTimeout = 5 * time.Second

// lateConfigs looks up the configs that nodes and pools name but the watch has not delivered.
//
// Watches are not ordered among themselves, and a pool's small event easily overtakes the large one
// of its new rendered config. Taken at its word, the mirror would show that config as deleted.
type lateConfigs struct {
	configs incremental[cluster.Config]

	mu sync.Mutex
	// answers has nil for a config that does not exist. It holds until the mirror leaves epoch.
	answers map[string]*cluster.Config
	epoch   uint64
}

// addTo completes a snapshot whose configs were taken from the mirror at the given epoch.
func (l *lateConfigs) addTo(ctx context.Context, s *cluster.Snapshot, epoch uint64) error {
	missing := missingConfigs(s)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.answers == nil || l.epoch != epoch {
		l.answers, l.epoch = map[string]*cluster.Config{}, epoch
	}
	if err := l.ask(ctx, missing.Difference(sets.KeySet(l.answers)).UnsortedList()); err != nil {
		return fmt.Errorf("confirming that a config is missing: %w", err)
	}
	for name := range missing {
		if config := l.answers[name]; config != nil {
			s.Configs[name] = config
		}
	}
	return nil
}

func (l *lateConfigs) ask(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, confirmTimeout)
	defer cancel()
	found, err := l.configs.fetch(ctx, names, nil)
	if err != nil {
		return err
	}
	for _, name := range names {
		l.answers[name] = found[name]
	}
	return nil
}

// missingConfigs returns the configs that a snapshot names and does not hold.
func missingConfigs(s *cluster.Snapshot) sets.Set[string] {
	missing := sets.New[string]()
	check := func(names ...string) {
		for _, name := range names {
			// An annotation can hold anything, and a client refuses to ask for what cannot be a name.
			if s.Configs[name] == nil && name != "" && len(rest.IsValidPathSegmentName(name)) == 0 {
				missing.Insert(name)
			}
		}
	}
	for _, node := range s.Nodes {
		check(node.CurrentConfig, node.DesiredConfig)
	}
	for _, pool := range s.Pools {
		check(pool.Target.Name, pool.Completed.Name)
		check(pool.Target.Sources...)
		check(pool.Completed.Sources...)
	}
	return missing
}
