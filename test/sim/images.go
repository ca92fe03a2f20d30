package sim

import (
	"context"
	"errors"
	"fmt"
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The build controller's annotations on a MachineOSConfig.
const (
	CurrentBuild = prefix + "current-machine-os-build"
	Rebuild      = prefix + "rebuild"
)

// BuildOutcome is how image builds end.
type BuildOutcome int

// The outcomes.
const (
	BuildsSucceed BuildOutcome = iota
	// BuildsOmitExtensions succeed with an image that lacks its config's extensions. A node fails once it has booted that.
	BuildsOmitExtensions
	BuildsFail
	BuildsAreInterrupted
	// BuildsGoOn stay running until another outcome is set.
	BuildsGoOn
)

// BuiltImage returns the image of the cluster's nth successful build, from 1. A build that reuses an image does not count.
func BuiltImage(n int) string { return fmt.Sprintf("registry.example/built@sha256:%064x", n) }

// EnableImageMode gives a pool a MachineOSConfig of its own name. The first call starts the build controller, and
// until then the simulation reads no MachineOSConfig or MachineOSBuild.
func (c *Cluster) EnableImageMode(ctx context.Context, pool string) error {
	if c.options.Profile != OpenShift420 {
		return errors.New("image mode is simulated only for 4.20")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.builder.running {
		c.builder.running, c.builder.seen, c.builder.packages = true, map[string]buildInputs{}, map[string][]string{}
		c.follow(&mcfgv1.MachineOSConfigList{})
		c.follow(&mcfgv1.MachineOSBuildList{})
	}
	c.poke()
	return c.env.Client.Create(ctx, ImageConfig(pool))
}

// ImageConfig returns a MachineOSConfig for a pool.
func ImageConfig(pool string) *mcfgv1.MachineOSConfig {
	return &mcfgv1.MachineOSConfig{
		ObjectMeta: metav1.ObjectMeta{Name: pool},
		Spec: mcfgv1.MachineOSConfigSpec{
			MachineConfigPool:       mcfgv1.MachineConfigPoolReference{Name: pool},
			ImageBuilder:            mcfgv1.MachineOSImageBuilder{ImageBuilderType: mcfgv1.JobBuilder},
			RenderedImagePushSecret: mcfgv1.ImageSecretObjectReference{Name: "push"},
			RenderedImagePushSpec:   "registry.example/built:latest",
		},
	}
}

// SetBuildOutcome decides how the running and all later builds end.
func (c *Cluster) SetBuildOutcome(outcome BuildOutcome) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.builder.outcome = outcome
	c.poke()
}

// BuildsStarted returns how many builds have begun to run.
func (c *Cluster) BuildsStarted() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.builder.started
}

func (c *Cluster) readImages(ctx context.Context) error {
	if !c.builder.running {
		return nil
	}
	var (
		configs mcfgv1.MachineOSConfigList
		builds  mcfgv1.MachineOSBuildList
	)
	if err := errors.Join(c.env.Client.List(ctx, &configs), c.env.Client.List(ctx, &builds)); err != nil {
		return err
	}
	for i := range configs.Items {
		c.objects.imageConfigs = append(c.objects.imageConfigs, &configs.Items[i])
	}
	for i := range builds.Items {
		c.objects.builds = append(c.objects.builds, &builds.Items[i])
	}
	return nil
}

func first[T any](all []*T, test func(*T) bool) *T {
	if i := slices.IndexFunc(all, test); i >= 0 {
		return all[i]
	}
	return nil
}

func (o *objects) imageConfigOf(pool string) *mcfgv1.MachineOSConfig {
	return first(o.imageConfigs, func(config *mcfgv1.MachineOSConfig) bool { return config.Spec.MachineConfigPool.Name == pool })
}

func (o *objects) build(name string) *mcfgv1.MachineOSBuild {
	return first(o.builds, func(build *mcfgv1.MachineOSBuild) bool { return build.Name == name })
}

// goal is what the node controller wants a pool's nodes to have.
type goal struct {
	config, image string
	// imageConfig is nil outside image mode, and build while there is none for the config.
	imageConfig *mcfgv1.MachineOSConfig
	build       *mcfgv1.MachineOSBuild
}

func (o *objects) goalOf(pool *mcfgv1.MachineConfigPool) goal {
	g := goal{config: pool.Spec.Configuration.Name, imageConfig: o.imageConfigOf(pool.Name)}
	if g.imageConfig != nil {
		g.image = string(g.imageConfig.Status.CurrentImagePullSpec)
		g.build = first(o.builds, func(build *mcfgv1.MachineOSBuild) bool {
			return build.Spec.MachineOSConfig.Name == g.imageConfig.Name && build.Spec.MachineConfig.Name == g.config
		})
	}
	return g
}

// ready is false in image mode until the config's build has succeeded, and the MachineOSConfig names its image.
func (g goal) ready() bool {
	return g.imageConfig == nil || progress(g.build) == mcfgv1.MachineOSBuildSucceeded && string(g.build.Status.DigestedImagePushSpec) == g.image
}

func (g goal) sentTo(annotations map[string]string) bool {
	return annotations[DesiredConfig] == g.config && annotations[DesiredImage] == g.image && (g.imageConfig == nil || g.build != nil && g.image != "")
}

func (g goal) sendTo(annotations map[string]string) {
	annotations[DesiredConfig], annotations[DesiredImage] = g.config, g.image
	if g.image == "" {
		delete(annotations, DesiredImage)
	}
}

// updating returns what image mode makes of the condition Updating, if anything.
func (g goal) updating(pool *mcfgv1.MachineConfigPool) (holds bool, message string) {
	switch {
	case g.imageConfig == nil || pool.Spec.Paused:
		return false, ""
	case preventsBuilds(pool):
		return false, "Pool update paused due to degraded condition"
	case g.build == nil:
		return true, fmt.Sprintf("Pool is waiting for a new OS image build to start (mosc: %s)", g.imageConfig.Name)
	case progress(g.build) == mcfgv1.MachineOSBuilding:
		return true, fmt.Sprintf("Pool is waiting for OS image build to complete (mosb: %s)", g.build.Name)
	case progress(g.build) == mcfgv1.MachineOSBuildFailed:
		return false, fmt.Sprintf("Pool update stopped due to OS image build failure (mosb: %s)", g.build.Name)
	}
	return false, ""
}

// clearsBuildFailure is true unless the target's build has failed, was interrupted or has yet to start.
func (g goal) clearsBuildFailure() bool {
	return g.build == nil || progress(g.build) == mcfgv1.MachineOSBuilding || progress(g.build) == mcfgv1.MachineOSBuildSucceeded
}
