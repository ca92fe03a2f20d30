package execute

import (
	"context"
	"encoding/json"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// metadataPatch changes labels and annotations, and nothing else. A nil value removes its key.
// With a ResourceVersion, it fails with a conflict if the object has changed since.
type metadataPatch struct {
	ResourceVersion string             `json:"resourceVersion,omitempty"`
	Labels          map[string]*string `json:"labels,omitempty"`
	Annotations     map[string]*string `json:"annotations,omitempty"`
}

// applyTo patches the object of this name and type.
func (p metadataPatch) applyTo(ctx context.Context, c client.Client, name string, object client.Object) error {
	body, err := json.Marshal(map[string]metadataPatch{"metadata": p})
	if err != nil {
		return err
	}
	object.SetName(name)
	return c.Patch(ctx, object, client.RawPatch(types.MergePatchType, body))
}
