package change

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	kubelet "k8s.io/kubelet/config/v1beta1"
	"k8s.io/utils/ptr"

	"mcremediation.io/operator/internal/fault"
	"mcremediation.io/operator/internal/mco"
)

// kubeletProblem says why the MCO would refuse a KubeletConfig, or else names a field that it would pass over.
func kubeletProblem(spec mcfgv1.KubeletConfigSpec, release mco.Release) (problem, ignored string) {
	lowest := int32(0)
	if release.Lacks(mco.ChecksKubeletCgroups) {
		lowest = 1
	}
	if level := ptr.Deref(spec.LogLevel, lowest); level < lowest || level > 10 {
		return fmt.Sprintf("logLevel must be from %d to 10", lowest), ""
	}
	if spec.KubeletConfig == nil || len(spec.KubeletConfig.Raw) == 0 {
		return "", ""
	}
	var config kubelet.KubeletConfiguration
	if err := json.Unmarshal(spec.KubeletConfig.Raw, &config); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
			return "kubeletConfig." + mco.Sanitize(wrong.Field, fault.MaxPath) + " has a value of the wrong type", ""
		}
		return "kubeletConfig has a value that the kubelet cannot read, such as a duration with no unit", ""
	}
	return forbiddenKubeletSetting(&config, ptr.Deref(spec.AutoSizingReserved, false), release), unknownKubeletField(spec.KubeletConfig.Raw)
}

func forbiddenKubeletSetting(c *kubelet.KubeletConfiguration, autoSizing bool, release mco.Release) string {
	rules := []struct {
		broken bool
		what   string
	}{
		{c.CgroupDriver != "", "cgroupDriver"},
		{len(c.ClusterDNS) > 0, "clusterDNS"},
		{c.ClusterDomain != "", "clusterDomain"},
		{len(c.FeatureGates) > 0, "featureGates"},
		{c.StaticPodPath != "", "staticPodPath"},
		{c.RuntimeRequestTimeout.Duration != 0 && release.Lacks(mco.AllowsRequestTimeout), "runtimeRequestTimeout"},
		{c.FailSwapOn != nil && release.Has(mco.ManagesSwap), "failSwapOn"},
		{c.MemorySwap.SwapBehavior != "" && release.Has(mco.ManagesSwap), "memorySwap.swapBehavior"},
		{len(c.SystemReserved) > 0 && autoSizing, "systemReserved together with autoSizingReserved"},
		{
			c.SystemReservedCgroup != "" && c.SystemCgroups != "" && c.SystemReservedCgroup != c.SystemCgroups && release.Has(mco.ChecksKubeletCgroups),
			"systemReservedCgroup to anything but systemCgroups",
		},
	}
	for _, rule := range rules {
		if rule.broken {
			return "the MCO does not let it set " + rule.what
		}
	}
	return ""
}

// unknownKubeletField ignores case, as the MCO does.
func unknownKubeletField(raw []byte) string {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&kubelet.KubeletConfiguration{}); err != nil {
		// The library has no type for this error.
		return mco.Sanitize(strings.TrimPrefix(err.Error(), "json: unknown field "), fault.MaxPath)
	}
	return ""
}

var runtimeLogLevels = []string{"", "error", "fatal", "panic", "warn", "info", "debug", "trace"}

// runtimeProblem says why the MCO would refuse a ContainerRuntimeConfig.
func runtimeProblem(c *mcfgv1.ContainerRuntimeConfiguration, release mco.Release) string {
	const minPids, minLogSize = 20, 8192
	switch {
	case c == nil:
		return ""
	case c.PidsLimit != nil && *c.PidsLimit != 0 && *c.PidsLimit < minPids:
		return "pidsLimit must be 0, or at least 20"
	case c.LogSizeMax != nil && c.LogSizeMax.Value() > 0 && c.LogSizeMax.Value() <= minLogSize:
		return "logSizeMax must be above 8Ki"
	case c.OverlaySize != nil && c.OverlaySize.Sign() < 0:
		return "overlaySize must not be negative"
	case !slices.Contains(runtimeLogLevels, c.LogLevel):
		return "logLevel must be one of " + strings.Join(runtimeLogLevels[1:], ", ")
	case c.DefaultRuntime != "" && release.Lacks(mco.ChoosesRuntime):
		return "this release has no defaultRuntime"
	case !slices.Contains([]string{"", mco.RuntimeRunc, "crun"}, string(c.DefaultRuntime)):
		return "defaultRuntime must be crun or runc"
	}
	return ""
}
