package dump

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/source/manifest"
)

// place is what a file's path says about it.
type place struct {
	use use
	// scope is that of the objects which are kept there. It gives a kind to those that name none.
	scope
	// render is the name of the rendered config in the file.
	render string
	// pod is the daemon or the controller that the path names, for a log.
	pod string
	// inTree is true in the tree that a collector writes. home is the root of that tree, or else the file's directory.
	inTree bool
	home   string
	// onePod is true for a pod's own file in a must-gather.
	onePod bool
	// wanted is true if the file has been put off before.
	wanted bool
}

type use int

const (
	// skip is a log or an object of no interest.
	skip use = iota
	// sniff is any other file. It is read if it starts like a manifest, an archive or a log.
	sniff
	// read is a file that should hold objects, so that it is damaged if it does not.
	read
	// scan is a log that is, or may be, a daemon's or the controller's.
	scan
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
	parts[len(parts)-1] = strings.TrimSuffix(base, path.Ext(base))
	if manifest.IsAttributeFile(base) {
		return place{}
	}
	root, p := treePlace(parts, extension)
	if root < 0 {
		root, p = len(parts)-1, loosePlace(parts, base, extension)
	}
	if !p.inTree && slices.ContainsFunc(parts[:len(parts)-1], isOther) || slices.Contains(parts[:root], "insights-data") {
		return place{}
	}
	p.home = path.Join(parts[:root]...)
	return p
}

func isOther(directory string) bool { return slices.Contains(otherDirectories, directory) }

func isManifest(extension string) bool {
	return extension == ".yaml" || extension == ".yml" || extension == ".json"
}

// treePlace is for a must-gather and an Insights archive. root is where in parts the tree begins, or -1 outside of one.
func treePlace(parts []string, extension string) (root int, p place) {
	if i := slices.Index(parts, "cluster-scoped-resources"); i >= 0 {
		root, p = i, gatheredPlace("", parts[i+1:], extension)
	} else if i := slices.Index(parts, "namespaces"); i >= 0 && i+2 < len(parts) {
		if root, p = i, gatheredPlace(parts[i+1], parts[i+2:], extension); i > 0 && parts[i-1] == "conditional" {
			root--
		}
	} else if root = slices.Index(parts, "config"); root >= 0 && root+1 < len(parts) {
		if p = insightsPlace(parts[root+1:], extension); p.use == skip || slices.ContainsFunc(parts[:root], isOther) {
			return -1, place{}
		}
	} else {
		return -1, place{}
	}
	p.inTree = true
	return root, p
}

// gatheredPlace is for group, resource and name, or for a pod's own directory.
func gatheredPlace(namespace string, resource []string, extension string) place {
	if len(resource) >= 3 && resource[0] == "pods" {
		if isManifest(extension) && len(resource) == 3 && resource[1] == resource[2] {
			return place{use: read, scope: scope{kindPod, namespace}, onePod: true}
		}
		return logPlace(namespace, resource[1], resource[2:], extension)
	}
	k := findKind(func(k kind) bool {
		return len(resource) >= 2 && cmp.Or(k.group, "core") == resource[0] && k.resource == resource[1]
	})
	if k.name == "" || !isManifest(extension) {
		return place{}
	}
	return placeFor(scope{k.name, namespace}, resource[len(resource)-1])
}

// insightsPlace is for resource, namespace and name. An operator's own objects lie deeper, under clusteroperator.
func insightsPlace(parts []string, extension string) place {
	if len(parts) == 5 && parts[0] == "pod" && parts[2] == "logs" {
		return logPlace(parts[1], parts[3], parts[4:], extension)
	}
	k := findKind(func(k kind) bool { return parts[0] == k.resource || parts[0] == k.insights && k.insights != "" })
	s := scope{kind: k.name}
	switch {
	case k.name == "" || !isManifest(extension) || len(parts) > 3 || len(parts) == 3 && parts[0] == "clusteroperator":
		return place{}
	case len(parts) == 3:
		s.namespace = parts[1]
	}
	return placeFor(s, parts[len(parts)-1])
}

// logPlace accepts the logs of the main container of a daemon or the controller. rest is the path below the pod.
func logPlace(namespace, pod string, rest []string, extension string) place {
	for _, component := range []string{mco.ComponentDaemon, mco.ComponentController} {
		main := slices.Contains(rest, component) || strings.HasPrefix(rest[0], component+"_") || len(rest) == 1 && rest[0] == "errors"
		if namespace == mco.Namespace && strings.HasPrefix(pod, component) && main && extension == ".log" && !slices.Contains(rest, "rotated") {
			return place{use: scan, scope: scope{kind: kindLog}, pod: pod}
		}
	}
	return place{}
}

// loosePlace is for a user's own directory, and for the rest of an Insights archive.
func loosePlace(parts []string, base, extension string) place {
	inInsights := slices.ContainsFunc(parts, func(part string) bool {
		return part == "config" || part == "insights-operator" || part == "conditional" || part == "events"
	})
	pod := podNamedIn(path.Join(parts...))
	switch {
	case base == "timestamp":
		return place{use: clock}
	case isManifest(extension) && !inInsights:
		return place{use: read}
	case extension == ".html" || extension == ".bak" || extension == ".orig":
		return place{}
	case extension != ".log" && !strings.Contains(base, ".log."):
		return place{use: sniff, pod: pod}
	case pod != "":
		return place{use: scan, scope: scope{kind: kindLog}, pod: pod}
	case inInsights:
		return place{}
	}
	return place{use: scan}
}

func placeFor(s scope, name string) place {
	p := place{use: read, scope: s}
	if p.kind == kindConfig && strings.HasPrefix(name, "rendered-") {
		p.render = name
	}
	return p
}

// canWait reports whether the file may well not be needed.
func (p place) canWait() bool {
	return !p.wanted && (p.render != "" || p.isWorkload() || p.use == scan)
}

func (p place) isWorkload() bool {
	return p.kind == kindPod || p.kind == kindBudget || p.kind == kindInstance
}

// mayHold is the scope that loses by damage to the file.
func (p place) mayHold() scope {
	if p.use == scan {
		return scope{kind: kindLog}
	}
	return p.scope
}

// podList is the same for all the files that have the pods of one namespace in one tree.
func (p place) podList() place { return place{scope: p.scope, home: p.home} }
