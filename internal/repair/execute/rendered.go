package execute

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/agent"
	"mcremediation.io/operator/internal/mco"
)

// restoreRenderedConfig re-creates a deleted rendered config from a node's disk. It needs a person's rights.
type restoreRenderedConfig struct{ agents Agents }

func (restoreRenderedConfig) Begun(_ context.Context, req Request) (bool, error) {
	return req.Snapshot.Configs[req.Config] != nil, nil
}

func (a restoreRenderedConfig) Apply(ctx context.Context, req Request) error {
	if req.Snapshot.Configs[req.Config] != nil {
		return nil
	}
	request := agentRequest(req)
	request.Config = req.Config
	exported, err := a.agents.collect(ctx, request, agent.SecretKey)
	if err != nil {
		return err
	}
	config, err := restored(exported, req)
	if err != nil {
		return err
	}
	return client.IgnoreAlreadyExists(a.agents.Client.Create(ctx, config, client.FieldOwner(FieldOwner)))
}

// restored builds the object to create. The disk copy's own metadata is out of date, and its owner may have no UID.
func restored(exported []byte, req Request) (*mcfgv1.MachineConfig, error) {
	const maxSize = 16 << 20
	var copied mcfgv1.MachineConfig
	plain, err := gzip.NewReader(bytes.NewReader(exported))
	if err != nil || json.NewDecoder(io.LimitReader(plain, maxSize)).Decode(&copied) != nil || copied.Name != req.Config {
		return nil, failf("The agent did not deliver %s.", req.Config)
	}
	// It gets no labels, with which a pool could merge it into what other nodes run.
	config := &mcfgv1.MachineConfig{
		ObjectMeta: metav1.ObjectMeta{Name: req.Config, Annotations: map[string]string{v1alpha1.CreatedForPoolAnnotation: req.Pool}},
		Spec:       copied.Spec,
	}
	for _, key := range []string{mco.GeneratedByAnnotation, mco.ReleaseAnnotation} {
		if value, has := copied.Annotations[key]; has {
			config.Annotations[key] = value
		}
	}
	if pool := req.Snapshot.Pools[req.Pool]; pool != nil {
		owner := &metav1.ObjectMeta{Name: pool.Name, UID: pool.UID}
		config.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, mcfgv1.GroupVersion.WithKind("MachineConfigPool"))}
	}
	return config, nil
}

func (restoreRenderedConfig) Check(_ context.Context, req Request) (Progress, error) {
	return Progress{Done: req.Snapshot.Configs[req.Config] != nil, Message: fmt.Sprintf("Re-created %s from the disk of %s.", req.Config, req.Node)}, nil
}
