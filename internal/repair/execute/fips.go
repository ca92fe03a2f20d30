package execute

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
)

// createFIPSConfig creates a MachineConfig that holds only fips: true.
type createFIPSConfig struct{ client client.Client }

func (createFIPSConfig) Begun(_ context.Context, req Request) (bool, error) {
	config := req.Snapshot.Configs[req.Config]
	return config != nil && config.CreatedForPool != "", nil
}

func (a createFIPSConfig) Apply(ctx context.Context, req Request) error {
	if begun, err := a.Begun(ctx, req); begun || err != nil {
		return err
	}
	config, err := fipsConfig(req)
	if err != nil {
		return err
	}
	return a.client.Create(ctx, config)
}

// fipsConfig has no owner reference, since removing it would bring the fault back. It is sent unstructured
// because the typed MachineConfig cannot leave out its other fields, which older CRDs do not all have.
func fipsConfig(req Request) (*unstructured.Unstructured, error) {
	type spec struct {
		FIPS bool `json:"fips"`
	}
	body, err := json.Marshal(struct {
		metav1.TypeMeta   `json:",inline"`
		metav1.ObjectMeta `json:"metadata"`
		Spec              spec `json:"spec"`
	}{
		TypeMeta: metav1.TypeMeta{APIVersion: mcfgv1.GroupVersion.String(), Kind: "MachineConfig"},
		ObjectMeta: metav1.ObjectMeta{
			Name:        req.Config,
			Labels:      req.Labels,
			Annotations: map[string]string{v1alpha1.CreatedForPoolAnnotation: req.Pool},
		},
		Spec: spec{FIPS: true},
	})
	if err != nil {
		return nil, err
	}
	config := &unstructured.Unstructured{}
	return config, config.UnmarshalJSON(body)
}

func (createFIPSConfig) Check(_ context.Context, req Request) (Progress, error) {
	waiting := Progress{Message: fmt.Sprintf("Created %s. Waiting for the MCO to render it.", req.Config)}
	pool := req.Snapshot.Pools[req.Pool]
	if pool == nil || !slices.Contains(pool.Target.Sources, req.Config) {
		return waiting, nil
	}
	target := req.Snapshot.Configs[pool.Target.Name]
	switch {
	case target == nil:
		return waiting, nil
	case !target.FIPS:
		return Progress{}, failf("%s was rendered into %s, which still has FIPS off.", req.Config, target.Name)
	}
	return Progress{Done: true, Message: fmt.Sprintf("Created %s. The pool's target, %s, has FIPS on.", req.Config, target.Name)}, nil
}
