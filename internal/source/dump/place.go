package dump

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// place is what a file's path says about it.
type place struct {
	use use
	// scope is that of the objects which are kept there. It gives a kind to those that name none.
	scope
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
	namespace, resource, inTree := resourcePath(parts)
	switch {
	case strings.HasPrefix(base, "._"), slices.ContainsFunc(parts[:len(parts)-1], isOther) && !inTree:
		return place{}
	case inTree && isManifest:
		return treePlace(namespace, resource)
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
func resourcePath(parts []string) (namespace string, resource []string, inTree bool) {
	if i := slices.Index(parts, "cluster-scoped-resources"); i >= 0 {
		return "", parts[i+1:], true
	}
	if i := slices.Index(parts, "namespaces"); i >= 0 && i+2 < len(parts) {
		return parts[i+1], parts[i+2:], true
	}
	return "", nil, false
}

func treePlace(namespace string, resource []string) place {
	if len(resource) == 3 && resource[0] == "pods" && resource[1] == resource[2] {
		return place{use: read, scope: scope{kindPod, namespace}}
	}
	k := findKind(func(k kind) bool {
		return len(resource) >= 2 && cmp.Or(k.group, "core") == resource[0] && k.resource == resource[1]
	})
	if k.name == "" {
		return place{}
	}
	return placeFor(scope{k.name, namespace}, resource[len(resource)-1])
}

// loosePlace is for an Insights archive, whose files are all under config, and for a user's own directory.
func loosePlace(parts []string) place {
	if i := slices.Index(parts, "config"); i >= 0 && i+1 < len(parts) {
		if p := insightsPlace(parts[i+1:]); p.use == read {
			return p
		}
	}
	if slices.Contains(parts, "config") || slices.Contains(parts, "insights-operator") || slices.Contains(parts, "conditional") || slices.Contains(parts, "events") {
		return place{use: sniff}
	}
	return place{use: read}
}

// insightsPlace is for resource, namespace and name. An operator's own objects lie deeper, under clusteroperator.
func insightsPlace(parts []string) place {
	k := findKind(func(k kind) bool { return parts[0] == k.resource || parts[0] == k.insights })
	s := scope{kind: k.name}
	switch {
	case k.name == "" || len(parts) > 3 || len(parts) == 3 && parts[0] == "clusteroperator":
		return place{}
	case len(parts) == 3:
		s.namespace = parts[1]
	}
	return placeFor(s, parts[len(parts)-1])
}

func placeFor(s scope, name string) place {
	p := place{use: read, scope: s}
	if p.kind == kindConfig && strings.HasPrefix(name, "rendered-") {
		p.render = name
	}
	return p
}

// canWait reports whether the file may well not be needed.
func (p place) canWait() bool { return p.render != "" || p.kind == kindPod || p.kind == kindBudget }
