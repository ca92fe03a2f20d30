package installdir

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"mcremediation.io/operator/internal/source/manifest"
)

const stateFile = ".openshift_install_state.json"

// generated is the control plane's manifests as the installer wrote them, and what they disagreed on even then.
type generated struct {
	*Directory
	report *Report
}

// maxStateSize is far above the few megabytes of a real state file.
const maxStateSize = 64 << 20

// readGenerated takes the manifests from the installer's state file. That is only evidence, so it is nil if the file
// is missing or has another shape. One that is past a limit is an error: without it, --fix might undo an edit.
func readGenerated(root string) (*generated, error) {
	path := filepath.Join(root, stateFile)
	g, err := parseState(root, path)
	if errors.Is(err, manifest.ErrLimit) {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return g, nil
}

func parseState(root, path string) (*generated, error) {
	if err := manifest.Regular(path); err != nil {
		return nil, err
	}
	data, err := (&manifest.Files{MaxSize: maxStateSize}).ReadFile(path)
	if err != nil {
		return nil, err
	}
	files, err := generatedFiles(data)
	if err != nil {
		return nil, err
	}
	d, err := parse(root, files)
	if err != nil {
		return nil, err
	}
	report, err := d.Check()
	if err != nil {
		return nil, err
	}
	return &generated{d, report}, nil
}

func generatedFiles(data []byte) (map[string][]byte, error) {
	type file struct {
		Filename string
		Data     []byte
	}
	var state struct {
		Master struct {
			MachineFiles           []file
			ControlPlaneMachineSet file
		} `json:"*machines.Master"`
		ClusterAPI struct{ FileList []file } `json:"*machines.ClusterAPI"`
	}
	if err := manifest.DecodeJSON(data, &state); err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, f := range slices.Concat(state.Master.MachineFiles, state.ClusterAPI.FileList, []file{state.Master.ControlPlaneMachineSet}) {
		files[f.Filename] = f.Data
	}
	return files, nil
}

// showsEditOf returns an error if a Machine still has the value that it was generated with. Then it is
// the other side that somebody edited, and making that follow the Machines would undo the edit.
func (d *Directory) showsEditOf(side, field, machine string) error {
	const edited = "%s has %s for %s, as the Machines do, so it was the %s that was edited: make the same change in the Machines"
	spec := d.specs[machine]
	value := spec.Fields.Show(field)
	if d.config.askedFor(spec.Kind, field, value) {
		return fmt.Errorf(edited, "the install config", value, field, side)
	}
	if g := d.generated; g != nil && g.specs[machine] != nil &&
		g.specs[machine].Fields.Same(spec.Fields, field) && !g.report.Has(Difference{Field: field, In: side}) {
		return fmt.Errorf(edited, "the installer's state file", value, field, side)
	}
	return nil
}
