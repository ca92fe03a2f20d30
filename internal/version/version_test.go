package version

import (
	"runtime/debug"
	"testing"
)

func TestChoose(t *testing.T) {
	built := func(version string) *debug.BuildInfo { return &debug.BuildInfo{Main: debug.Module{Version: version}} }
	for _, tc := range []struct {
		name, linked string
		info         *debug.BuildInfo
		want         string
	}{
		{"the linker wins", "v1.2.3", built("v0.1.0"), "v1.2.3"},
		{"go install", "", built("v0.1.0"), "v0.1.0"},
		{"outside version control", "", built("(devel)"), "devel"},
		{"no build information", "", nil, "devel"},
	} {
		if got := choose(tc.linked, tc.info); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}
