package cluster

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// ImageConfig is what matters of a MachineOSConfig.
type ImageConfig struct {
	Name, Pool      string
	ResourceVersion string
	Deleting        bool
	// Owner describes the controller or GitOps tool that manages it, if one does.
	Owner string
	// CurrentBuild is empty until the MCO has started a build, and Image until one has succeeded.
	CurrentBuild, Image string
	// RebuildAsked is true from a request for a new build until the MCO has started one.
	RebuildAsked bool
	// Rebuilt are the failed builds that RebuildImage has been used on, the latest last.
	Rebuilt []BuildRef
}

// BuildRef is one MachineOSBuild. Its name is a hash of its inputs, so the build that replaces it differs only in its UID.
type BuildRef struct {
	Name string
	UID  types.UID
}

// HasRebuilt reports whether RebuildImage has been used on a build of this name.
func (c *ImageConfig) HasRebuilt(build string) bool {
	return slices.ContainsFunc(c.Rebuilt, func(ref BuildRef) bool { return ref.Name == build })
}

// ImageBuild is what matters of a MachineOSBuild.
type ImageBuild struct {
	Name string
	UID  types.UID
	// ImageConfig and Config name the MachineOSConfig and the rendered config that it is made from.
	ImageConfig, Config string
	// Changed is when it was created, or its conditions last changed.
	Changed time.Time
	// Job is the name of the Job that builds it, if known.
	Job string
	// Image is what it has pushed, by digest.
	Image                          string
	Succeeded, Failed, Interrupted Condition
}

// Ref identifies the build.
func (b *ImageBuild) Ref() BuildRef { return BuildRef{Name: b.Name, UID: b.UID} }

// Running reports whether the build has yet to end.
func (b *ImageBuild) Running() bool {
	return !b.Succeeded.True && !b.Failed.True && !b.Interrupted.True
}

// ImageConfigOf returns the pool's MachineOSConfig, or nil if the snapshot has none.
func (s *Snapshot) ImageConfigOf(pool string) *ImageConfig {
	return find(s.ImageConfigs, func(c *ImageConfig) bool { return c.Pool == pool })
}

// ImageConfig returns the named MachineOSConfig, or nil.
func (s *Snapshot) ImageConfig(name string) *ImageConfig {
	return find(s.ImageConfigs, func(c *ImageConfig) bool { return c.Name == name })
}

// ImageBuild returns the named MachineOSBuild, or nil.
func (s *Snapshot) ImageBuild(name string) *ImageBuild {
	return find(s.ImageBuilds, func(b *ImageBuild) bool { return b.Name == name })
}

func find[T any](items []*T, test func(*T) bool) *T {
	if i := slices.IndexFunc(items, test); i >= 0 {
		return items[i]
	}
	return nil
}
