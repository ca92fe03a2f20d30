// Package guard is the admission webhook that gives the verdict of oc mcr check at oc apply.
// Whatever goes wrong in it, the request goes through.
package guard

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
)

// confirmTimeout leaves half of the two seconds that the API server waits.
const confirmTimeout = time.Second

// Cluster is what the guard needs of a live.Watcher.
type Cluster interface {
	// Watched returns a snapshot whose maps the caller may change.
	Watched() (*cluster.Snapshot, error)
	CatchUp(context.Context, *cluster.Snapshot) error
}

// Guard is an [admission.Handler] for MachineConfigs and pools.
type Guard struct {
	Cluster Cluster
	// Policies should read from a cache.
	Policies client.Reader
	// Namespace is the operator's own.
	Namespace string
}

// Handle allows the request, with warnings, or refuses it.
func (g *Guard) Handle(ctx context.Context, request admission.Request) (response admission.Response) {
	// The library would answer a panic with a refusal.
	defer func() {
		if failure := recover(); failure != nil {
			response = unjudged(ctx, fmt.Errorf("it has failed: %v", failure))
		}
	}()
	if exempt(&request.AdmissionRequest, g.Namespace) {
		return admission.Allowed("")
	}
	w, err := readWrite(&request.AdmissionRequest)
	var a answer
	if w != nil {
		a, err = g.judge(ctx, w)
	}
	switch {
	case err != nil:
		return unjudged(ctx, err)
	case a.refusal != "":
		log.FromContext(ctx).Info("Refused a change", "reason", a.refusal)
		return admission.Denied(a.refusal)
	}
	return admission.Allowed("").WithWarnings(a.warnings...)
}

func unjudged(ctx context.Context, err error) admission.Response {
	log.FromContext(ctx).Error(err, "Let a change through unjudged")
	return admission.Allowed("").WithWarnings("MCRemediation could not judge this change. Its manager's log says why.")
}

func (g *Guard) judge(ctx context.Context, w *write) (answer, error) {
	ctx, cancel := context.WithTimeout(ctx, confirmTimeout)
	defer cancel()
	var policies v1alpha1.MCRemediationList
	if err := g.Policies.List(ctx, &policies); err != nil {
		return answer{}, err
	}
	s, err := g.Cluster.Watched()
	if err != nil {
		return answer{}, err
	}
	m := modesOf(policies.Items, s.Pools)
	if a := decide(w, w.preview(s), m, true); a.refusal == "" {
		return a, nil
	}
	// What was applied a moment ago may be what makes this change sound.
	err = g.Cluster.CatchUp(ctx, s)
	if errors.Is(err, context.DeadlineExceeded) {
		// The watch has had that time to deliver it.
		if s, err = g.Cluster.Watched(); err != nil {
			return answer{}, err
		}
	}
	return decide(w, w.preview(s), m, err == nil), nil
}
