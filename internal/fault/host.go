package fault

import (
	"path"
	"slices"
	"strings"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

// Harm is a fault that renders, and then breaks the node that applies it.
type Harm struct {
	*Fault
	Entry cluster.EntryID
	// Certain is false if a host could be set up so that it does no harm.
	Certain bool
}

// Harms returns what is in the merge of the pool's sources, and breaks a host. Each has one culprit.
func (p *Pool) Harms(merged *cluster.Config) []Harm {
	suppliers := mco.Suppliers(p.Sources, p.Release)
	var harms []Harm
	for _, entry := range merged.Entries {
		if entry.Kind > cluster.KindDropin {
			break
		}
		in := hostEntry{Entry: entry, reading: merged.Readings[entry.ID()], supplier: suppliers[entry.ID()], pool: p}
		for _, rule := range hostRules {
			if f, certain := rule(in); f != nil {
				harms = append(harms, Harm{Fault: f.at(entry.Key), Entry: entry.ID(), Certain: certain})
				break
			}
		}
	}
	return harms
}

// hostEntry is a file, unit or drop-in as it is merged.
type hostEntry struct {
	cluster.Entry
	reading cluster.Reading
	// supplier gives it its contents, and is nil if it has none.
	supplier *cluster.Config
	pool     *Pool
}

func (e hostEntry) name() string { return mco.Sanitize(e.Key, MaxPath) }

// setBy names the last source whose own entry passes the test.
func (e hostEntry) setBy(test func(cluster.Entry) bool) string {
	for _, c := range slices.Backward(mco.MergeOrder(e.pool.Sources, e.pool.Release)) {
		if own, found := c.Entry(e.Kind, e.Key); found && test(own) {
			return c.Name
		}
	}
	return ""
}

func (e hostEntry) author() string {
	if e.supplier != nil {
		return e.supplier.Name
	}
	return e.lastDeclarer()
}

func (e hostEntry) lastDeclarer() string { return e.setBy(func(cluster.Entry) bool { return true }) }

var hostRules = []func(hostEntry) (f *Fault, certain bool){readOnlyPath, stoppedService, wrongCompression, malformedFile, madeForcefile}

var (
	// The directories at the root that belong to the OS image, as /usr itself or as a link into it.
	imageDirectories = []string{"usr", "bin", "sbin", "lib", "lib64"}
	otherDirectories = []string{"boot", "dev", "etc", "home", "media", "mnt", "opt", "ostree", "proc", "root", "run", "srv", "sys", "sysroot", "tmp", "var"}
)

func readOnlyPath(e hostEntry) (*Fault, bool) {
	file := path.Clean(e.Key)
	top, _, _ := strings.Cut(strings.TrimPrefix(file, "/"), "/")
	if e.Kind != cluster.KindFile || strings.HasPrefix(file, "/usr/local/") || slices.Contains(otherDirectories, top) {
		return nil, false
	}
	inImage, where := slices.Contains(imageDirectories, top), "the root directory, which takes nothing new"
	if inImage {
		where = "/usr, which is read-only"
	}
	return found(v1alpha1.CauseApplyFailed, "%s is under %s, so each node fails to write it and degrades.", e.name(), where).
		blame(e.author()).advise("Put it under /etc, /var, /opt or /usr/local."), inImage
}

func stoppedService(e hostEntry) (*Fault, bool) {
	service := strings.TrimPrefix(e.Key, mco.UnitDirectory)
	if service != "kubelet.service" && service != "crio.service" {
		return nil, false
	}
	var how, culprit string
	switch {
	case e.Masked == cluster.On:
		how, culprit = "masked", e.setBy(func(own cluster.Entry) bool { return own.Masked == cluster.On })
	case e.Kind == cluster.KindFile && e.Content <= cluster.EmptyContent:
		how, culprit = "an empty file, which masks it", e.author()
	case e.Enabled == cluster.Off && service == "kubelet.service": // it is the kubelet that starts CRI-O
		how, culprit = "disabled", e.setBy(func(own cluster.Entry) bool { return own.Enabled == cluster.Off })
	default:
		return nil, false
	}
	return found(v1alpha1.CauseInvalidConfig, "%s is %s, so no node comes back from its reboot, and the MCO cannot undo that.", service, how).
		blame(culprit).advise("Leave %s as the release has it. A drop-in can change how it runs.", service), true
}

// wrongCompression finds a file whose contents come from one config, and whose compression from another.
func wrongCompression(e hostEntry) (*Fault, bool) {
	if e.Kind != cluster.KindFile || e.supplier == nil || e.Content == cluster.UnknownContent {
		return nil, false
	}
	own, _ := e.supplier.Entry(e.Kind, e.Key)
	switch {
	case own.Compressed == cluster.On && e.Compressed != cluster.On:
		other := e.lastDeclarer()
		return found(v1alpha1.CauseInvalidConfig, "%s is gzipped in %s, and %s takes the compression away without giving new contents, so nodes would get the gzip itself.",
			e.name(), e.supplier.Name, other).blame(other).advise("Give it contents.compression: gzip there too."), true
	case own.Compressed != cluster.On && e.Compressed == cluster.On:
		other := e.setBy(func(own cluster.Entry) bool { return own.Compressed == cluster.On })
		return found(v1alpha1.CauseApplyFailed, "%s is plain in %s and gzipped in %s. The merge keeps the compression, so each node fails to unpack it.",
			e.name(), e.supplier.Name, other).blame(e.supplier.Name).
			advise(`Give the plain one contents.compression: "". From 4.20 the MCO does that by itself.`), e.pool.Release.Known()
	}
	return nil, false
}

func malformedFile(e hostEntry) (*Fault, bool) {
	if e.reading.Malformed == "" {
		return nil, false
	}
	return found(v1alpha1.CauseInvalidConfig, "%s %s, so CRI-O would not start, or could pull no image.", e.name(), e.reading.Malformed).
		blame(e.author()).advise("Correct the file. The MCO writes it without reading it."), true
}

func madeForcefile(e hostEntry) (*Fault, bool) {
	// The path itself is among the changes that the MCO refuses.
	byLink := e.Kind == cluster.KindFile && e.Key != mco.ForceFile && mco.IsForcefile(e.Key)
	if !byLink && (!e.reading.MakesForcefile || e.Masked == cluster.On) {
		return nil, false
	}
	// A unit or a script may have a condition.
	certain := byLink || path.Base(path.Dir(e.Key)) == "tmpfiles.d"
	return found(v1alpha1.CauseUnsupportedChange, "%s makes the forcefile %s. A node that finds it after each boot reboots again and again.", e.name(), mco.ForceFile).
		blame(e.author()).advise("Take that out of the config. To force one node once, create the file there by hand."), certain
}
