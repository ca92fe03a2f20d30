// Package version holds the version that every binary of the project reports.
package version

import "runtime/debug"

// version is set when a release is linked:
//
//	-ldflags "-X mcremediation.io/operator/internal/version.version=v1.2.3"
var version string

// Get returns the version that was set at link time, or else the one that the Go toolchain recorded.
func Get() string {
	info, _ := debug.ReadBuildInfo()
	return choose(version, info)
}

func choose(linked string, info *debug.BuildInfo) string {
	switch {
	case linked != "":
		return linked
	case info != nil && info.Main.Version != "" && info.Main.Version != "(devel)":
		return info.Main.Version
	default:
		return "devel"
	}
}
