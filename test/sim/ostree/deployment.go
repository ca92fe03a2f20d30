package ostree

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Deployment is one bootable tree.
type Deployment struct {
	Image string
	// KernelArguments come after those that the installer gives every host.
	KernelArguments []string
	// Packages are layered on the image, and Removals are taken out of it.
	Packages, Removals []string
}

var installersArguments = []string{
	"ignition.platform.id=metal", "ostree=/ostree/boot.1/rhcos/0/0", "root=UUID=00000000-0000-4000-8000-000000000000", "rw",
}

func (d Deployment) allArguments() []string {
	return slices.Concat(installersArguments, d.KernelArguments)
}

// KernelType returns the kernel as a MachineConfig names it.
func (d Deployment) KernelType() string {
	switch {
	case slices.Contains(d.Packages, "kernel-rt-core"):
		return "realtime"
	case slices.Contains(d.Packages, "kernel-64k-core"):
		return "64k-pages"
	}
	return "default"
}

// slot is the file of a deployment. Its lines are what the scripts print, which are the deployment's part of the status
// as JSON, its origin and its kernel arguments, and then the Deployment.
type slot string

const (
	staged   slot = StateDir + "staged"
	booted   slot = StateDir + "booted"
	rollback slot = StateDir + "rollback"
)

const imageTransport = "ostree-unverified-registry:"

// status is a deployment in `rpm-ostree status --json`.
type status struct {
	ID                string   `json:"id"`
	OSName            string   `json:"osname"`
	Checksum          string   `json:"checksum"`
	Serial            int      `json:"serial"`
	Version           string   `json:"version"`
	Booted            bool     `json:"booted"`
	Staged            bool     `json:"staged"`
	Pinned            bool     `json:"pinned"`
	Reference         string   `json:"container-image-reference,omitempty"`
	CustomOrigin      []string `json:"custom-origin,omitempty"`
	Packages          []string `json:"packages"`
	RequestedPackages []string `json:"requested-packages"`
	RequestedRemovals []string `json:"requested-base-removals"`
}

func (o *OS) store(in slot, d Deployment) error {
	whole, err := json.Marshal(d)
	if err != nil {
		return err
	}
	checksum, packages := fmt.Sprintf("%x", sha256.Sum256(whole)), append([]string{}, d.Packages...)
	s := status{
		ID: "rhcos-" + checksum + ".0", OSName: "rhcos", Checksum: checksum, Version: "9.6.20260101-0", Booted: in == booted, Staged: in == staged,
		Packages: packages, RequestedPackages: packages, RequestedRemovals: append([]string{}, d.Removals...),
	}
	origin := imageTransport + d.Image
	if o.pivots {
		origin = pivotScheme + d.Image
		s.CustomOrigin = []string{origin, "Managed by machine-config-operator"}
	} else {
		s.Reference = origin
	}
	shown, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return o.disk.Write(string(in), fmt.Appendf(nil, "%s\n%s\n%s\n%s\n", shown, origin, strings.Join(d.allArguments(), " "), whole))
}

func (o *OS) load(from slot) (d Deployment, exists bool) {
	lines := o.lines(string(from))
	exists = len(lines) > 0 && json.Unmarshal([]byte(lines[len(lines)-1]), &d) == nil
	return d, exists
}
