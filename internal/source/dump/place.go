package dump

import (
	"path"
	"slices"
	"strings"
)

// place is what a file's path says about it.
type place struct {
	use use
	// kind is that of the objects which are kept there, for those that name none.
	kind string
	// render is the name of the rendered config in the file.
	render string
}

type use int

const (
	// skip is a log, or an object of no interest.
	skip use = iota
	// sniff is any other file. It is read if it starts like a manifest or an archive.
	sniff
	// read is a file that should hold objects, so that it is damaged if it does not.
	read
	// clock is the file in which a must-gather notes when it ran.
	clock
)

// kinds maps the directories and lists of must-gathers and Insights archives to what they hold.
var kinds = map[string]string{
	"node": kindNode, "nodes": kindNode, "machineconfigs": kindConfig, "machineconfigpools": kindPool,
	"machines": kindMachine, "controlplanemachinesets": kindSet, "clusterversions": kindVersion, "version": kindVersion,
	"infrastructures": kindInfrastructure, "infrastructure": kindInfrastructure, "pods": kindPod, "poddisruptionbudgets": kindBudget,
}

// groups are the API groups that have those resources, in a must-gather's spelling.
var groups = map[string][]string{
	"core":                              {"nodes", "pods"},
	"machineconfiguration.openshift.io": {"machineconfigs", "machineconfigpools"},
	"machine.openshift.io":              {"machines", "controlplanemachinesets"},
	"config.openshift.io":               {"clusterversions", "infrastructures"},
	"policy":                            {"poddisruptionbudgets"},
}

// otherDirectories hold no object of the cluster as it was. A config from a node's disk or an older
// Insights archive would pass for one.
var otherDirectories = []string{
	"machine_config_ondisk", "machine_config_termination_logs", "insights-data", "host_service_logs", "audit_logs", "network_logs",
	"etcd_info", "static-pods", "pod_network_connectivity_check", "ingress_controllers", "monitoring", "__MACOSX", ".git",
}

// placeOf judges a path within a directory or an archive.
func placeOf(name string) place {
	parts := strings.Split(path.Clean(strings.ReplaceAll(name, `\`, "/")), "/")
	base := parts[len(parts)-1]
	extension := strings.ToLower(path.Ext(base))
	isManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, extension)
	parts[len(parts)-1] = strings.TrimSuffix(base, path.Ext(base))
	resource, inTree := resourcePath(parts)
	switch {
	case strings.HasPrefix(base, "._"), slices.ContainsFunc(parts[:len(parts)-1], isOther) && !inTree:
		return place{}
	case inTree && isManifest && len(resource) >= 2 && slices.Contains(groups[resource[0]], resource[1]):
		return placeFor(resource[1], parts[len(parts)-1])
	case inTree:
		return place{}
	case base == "timestamp":
		return place{use: clock}
	case isManifest:
		return loosePlace(parts)
	case extension == ".log" || strings.Contains(base, ".log.") || extension == ".html" || extension == ".bak" || extension == ".orig":
		return place{}
	}
	return place{use: sniff}
}

func isOther(directory string) bool { return slices.Contains(otherDirectories, directory) }

// resourcePath returns group, resource and name, as far as a path within a must-gather's tree has them.
func resourcePath(parts []string) (resource []string, inTree bool) {
	if i := slices.Index(parts, "cluster-scoped-resources"); i >= 0 {
		return parts[i+1:], true
	}
	if i := slices.Index(parts, "namespaces"); i >= 0 && i+2 < len(parts) {
		return parts[i+2:], true
	}
	return nil, false
}

// loosePlace is for an Insights archive, whose files are all under config, and for a user's own directory.
func loosePlace(parts []string) place {
	name := parts[len(parts)-1]
	if i := slices.Index(parts, "config"); i >= 0 && i+1 < len(parts) && kinds[parts[i+1]] != "" {
		return placeFor(parts[i+1], name)
	}
	if slices.Contains(parts, "config") || slices.Contains(parts, "insights-operator") || slices.Contains(parts, "conditional") || slices.Contains(parts, "events") {
		return place{use: sniff}
	}
	return place{use: read}
}

func placeFor(resource, name string) place {
	p := place{use: read, kind: kinds[resource]}
	if p.kind == kindConfig && strings.HasPrefix(name, "rendered-") {
		p.render = name
	}
	return p
}

// canWait reports whether the file may well not be needed.
func (p place) canWait() bool { return p.render != "" || p.kind == kindPod || p.kind == kindBudget }
