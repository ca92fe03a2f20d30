package fault

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/internal/text"
)

// Unsupported is the fault of changes that the MCO refuses, or nil if there are none.
func (p *Pool) Unsupported(refused []mco.Change) *Fault {
	if len(refused) == 0 {
		return nil
	}
	// A clue that leads to a new config is better than one that may only be a difference in spelling.
	inNew := Declared(pick.Where(p.Sources, p.IsNew))
	refused = pick.Prefer(refused, func(change mco.Change) bool { return inNew.Has(change.ID()) })
	f := found(v1alpha1.CauseUnsupportedChange, "The pool's next config %s, which the MCO cannot do on a running node.",
		text.List(slices.Compact(pick.Names(refused, DescribeChange)))).at(refused[0].Key)
	suspects := p.Suspects(asksForAny(refused))
	if len(suspects) == 0 && refused[0].Removed {
		return f.blame(p.Departed()...).advise("Put back what was removed. It can only be dropped by replacing the machines.")
	}
	if refused[0].Key == mco.ForceFile {
		return f.blame(p.Culprits(suspects)...).advise("Take the file out of the config. It does not outlast a reboot, so no node can finish an update that has it.")
	}
	return f.blame(p.Culprits(suspects)...).advise("Take the change back. If it is wanted, replace the machines: it is applied only at installation.")
}

// asksForAny tests a config for an entry that is behind one of the refused changes.
func asksForAny(refused []mco.Change) func(*cluster.Config) bool {
	type request struct {
		cluster.EntryID
		appends bool
	}
	requests := sets.New[request]()
	for _, change := range refused {
		requests.Insert(request{change.ID(), change.Appends})
	}
	return func(c *cluster.Config) bool {
		return slices.ContainsFunc(c.Entries, func(own cluster.Entry) bool {
			return requests.Has(request{own.ID(), own.Appends}) && !mco.OnlyCredentials(own)
		})
	}
}

var sectionNames = map[cluster.EntryKind]string{
	cluster.KindDirectory: "directory", cluster.KindLink: "link", cluster.KindDisk: "disk", cluster.KindFilesystem: "filesystem",
	cluster.KindRaid: "RAID array", cluster.KindGroup: "group", cluster.KindUser: "user", cluster.KindFile: "file",
}

// DescribeChange gives a clause for a refused change, such as "sets up disk /dev/sdb".
func DescribeChange(change mco.Change) string {
	key := mco.Sanitize(change.Key, MaxPath)
	switch {
	case change.Appends:
		return "appends to " + key
	case change.Key == mco.ForceFile:
		return "writes the forcefile " + key
	case change.Kind == cluster.KindCredential:
		return "sets a password"
	case change.Kind == cluster.KindKernelArgument:
		return "changes Ignition's own kernelArguments"
	case change.Removed:
		return "removes " + sectionNames[change.Kind] + " " + key
	default:
		return "sets up " + sectionNames[change.Kind] + " " + key
	}
}
