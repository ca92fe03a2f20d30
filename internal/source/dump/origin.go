package dump

import (
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
)

// origin is the files that were collected together.
type origin struct {
	records map[key]*record
	// collected has the scopes that it has looked at, and damaged those that may have lost objects.
	collected, damaged sets.Set[scope]
	// now is the latest time that it mentions.
	now time.Time
}

func newOrigin() *origin {
	return &origin{records: map[key]*record{}, collected: sets.New[scope](), damaged: sets.New[scope]()}
}

func (o *origin) take(h *holding) {
	o.now = latest(o.now, h.ran)
	o.collected.Insert(h.listed...)
	o.damaged.Insert(h.damaged...)
	if h.place.kind != "" {
		o.collected.Insert(h.place.scope)
	}
	for i := range h.records {
		o.keep(&h.records[i])
	}
}

func (o *origin) keep(r *record) {
	o.now = latest(o.now, r.latest)
	o.collected.Insert(r.scope)
	if old := o.records[r.key]; old == nil || r.outdoes(old) {
		o.records[r.key] = r
	}
}

func merge(holdings []*holding) *origin {
	o := newOrigin()
	for _, h := range holdings {
		o.take(h)
	}
	return o
}
