package execute

import (
	"context"
	"fmt"
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

// +kubebuilder:rbac:groups=machineconfiguration.openshift.io,resources=machineosconfigs,verbs=patch

// rebuildImage asks a MachineOSConfig for a new build. The record goes in the same write, so that no build is asked for twice.
type rebuildImage struct{ client client.Client }

func (rebuildImage) Begun(_ context.Context, req Request) (bool, error) {
	if gap := req.Snapshot.Unread[cluster.PartImageBuilds]; gap == cluster.GapFailed {
		return false, fmt.Errorf("the %s could not be read", cluster.PartImageBuilds)
	}
	config := req.Snapshot.ImageConfig(req.ImageConfig)
	return config != nil && config.HasRebuilt(req.Build), nil
}

func (a rebuildImage) Apply(ctx context.Context, req Request) error {
	if begun, err := a.Begun(ctx, req); begun || err != nil {
		return err
	}
	config, build := req.Snapshot.ImageConfig(req.ImageConfig), req.Snapshot.ImageBuild(req.Build)
	if config == nil || build == nil || !build.Failed.True {
		return outdatedf("The MachineOSConfig %s no longer has the failed build %s.", req.ImageConfig, req.Build)
	}
	// The MCO writes to the MachineOSConfig when it turns to another build, which the request would then delete.
	patch := metadataPatch{ResourceVersion: config.ResourceVersion, Annotations: map[string]*string{}}
	for key, value := range mco.RebuildRequest(config, build.Ref()) {
		patch.Annotations[key] = &value
	}
	return patch.applyTo(ctx, a.client, config.Name, &mcfgv1.MachineOSConfig{})
}

func (rebuildImage) Check(_ context.Context, req Request) (Progress, error) {
	asked := fmt.Sprintf("Asked the MachineOSConfig %s for a new build.", req.ImageConfig)
	config, build := req.Snapshot.ImageConfig(req.ImageConfig), req.Snapshot.ImageBuild(req.Build)
	stillThere := config != nil && build != nil && build.Failed.True && (!config.HasRebuilt(req.Build) || slices.Contains(config.Rebuilt, build.Ref()))
	if stillThere || req.Snapshot.Unread[cluster.PartImageBuilds] != "" {
		return Progress{Message: fmt.Sprintf("%s Waiting for %s to delete the failed one.", asked, mco.ComponentBuilder)}, nil
	}
	return Progress{Done: true, Message: asked}, nil
}
