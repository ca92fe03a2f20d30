package daemon_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"mcremediation.io/operator/test/recordings"
	"mcremediation.io/operator/test/sim/daemon"
	"mcremediation.io/operator/test/sim/disk"
	"mcremediation.io/operator/test/sim/release"
)

// recording is one run of the real daemon.
type recording struct {
	Release                 release.Release
	Commit, Scenario, About string
	// MachineConfigs are the pool's at the start. Renders are named rendered-a, rendered-b and so on, in order.
	MachineConfigs map[string]mcfgv1.MachineConfigSpec
	Rendered       map[string]recordedRender
	// Host and Node are every node's at the start.
	Host struct {
		Image           string
		FIPS            bool
		KernelArguments []string
		Files           files
	}
	Node  nodeFields
	Steps []step
	// Final is of the first node, but for the reboots that daemons asked for. Files has those that differ from the start.
	Final struct {
		Node    nodeFields
		Reboots int
		Image   string
		// KernelArguments and Packages are nil where they were not recorded.
		KernelArguments, Packages []string
		Files                     files
	}
}

type recordedRender struct {
	Sources    []string
	FIPS       bool
	KernelType string
}

// step is something done from outside the MCO, By an administrator or the product, and Then what followed.
// At is in seconds. Which other fields it has depends on Do.
type step struct {
	At     int
	By, Do string
	Then   []event

	Name, Config, Command, BootedImage string
	Image, Stderr                      string
	WithoutKernelArguments             []string
	Path, From, To, Contents           string
	Mode                               mode
	Spec                               mcfgv1.MachineConfigSpec
	Set                                nodeFields
	Files                              files
	Paused                             bool
}

// event is one thing that a daemon or its host did, or else a controller if By says so.
type event struct {
	At       times
	By, Node string

	Set                    nodeFields
	PoolTarget             string
	Write                  []string
	Remove, Link, Run, Log string
	PendingConfig          *string
	Reboot, DaemonStarted  bool
	// Repeat has events that came once for each time in At.
	Repeat []event
}

func (e event) actions() (actions []disk.Action) {
	for _, name := range e.Write {
		actions = append(actions, disk.Action{Verb: disk.Write, Object: name})
	}
	for verb, object := range map[disk.Verb]string{disk.Remove: e.Remove, disk.Link: e.Link, disk.Run: e.Run} {
		if object != "" {
			actions = append(actions, disk.Action{Verb: verb, Object: object})
		}
	}
	if e.PendingConfig != nil {
		actions = append(actions, disk.Action{Verb: daemon.NotePending, Object: *e.PendingConfig})
	}
	if e.Set != nil {
		actions = append(actions, e.Set.annotations().Action())
	}
	return actions
}

// lastAt is the time of the step's last event, or else its own.
func (s step) lastAt() int {
	last := s.At
	for _, e := range s.Then {
		last = max(last, slices.Max(e.At))
	}
	return last
}

// times is one time or a list of them.
type times []int

func (t *times) UnmarshalJSON(data []byte) error {
	return json.Unmarshal([]byte("["+strings.Trim(string(data), "[]")+"]"), (*[]int)(t))
}

// nodeFields are a Node's annotations, without their prefix, and whether it is cordoned.
type nodeFields map[string]fieldValue

const cordoned = "cordoned"

func (n nodeFields) annotations() daemon.Annotations {
	annotations := daemon.Annotations{}
	for key, value := range n {
		if key != cordoned {
			annotations[daemon.Prefix+key] = string(value)
		}
	}
	return annotations
}

// fieldValue is a string, or the text of a boolean.
type fieldValue string

func (v *fieldValue) UnmarshalJSON(data []byte) error {
	if text := string(data); text == "true" || text == "false" {
		*v = fieldValue(text)
		return nil
	}
	return json.Unmarshal(data, (*string)(v))
}

// files has the zero file for a path that is gone.
type files map[string]file

type file struct {
	Mode           mode
	Contents, Link string
}

type mode fs.FileMode

func (m *mode) UnmarshalText(text []byte) error {
	bits, err := strconv.ParseUint(string(text), 8, 32)
	*m = mode(bits)
	return err
}

// load refuses a field that it does not know, so that nothing recorded is passed over unseen.
func load(name string) (*recording, error) {
	data, err := recordings.Daemon.ReadFile(name)
	if err != nil {
		return nil, err
	}
	decoder, rec := json.NewDecoder(bytes.NewReader(data)), &recording{}
	decoder.DisallowUnknownFields()
	return rec, decoder.Decode(rec)
}
