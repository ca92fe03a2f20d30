package testenv

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

var (
	repoDir      = sync.OnceValues(func() (string, error) { return moduleDir("mcremediation.io/operator") })
	openShiftDir = sync.OnceValues(func() (string, error) { return moduleDir("github.com/openshift/api") })
)

// RepoPath returns the absolute path of a file in this repository, such as "config/rbac".
func RepoPath(elem ...string) (string, error) {
	root, err := repoDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(root, filepath.Join(elem...)), nil
}

func moduleDir(module string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", module)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("locating module %s (run from inside the repository): %w: %s", module, err, &stderr)
	}
	dir := strings.TrimSpace(string(out))
	if dir == "" {
		return "", fmt.Errorf("module %s is not downloaded: run `go mod download`", module)
	}
	return dir, nil
}

func crdPaths(opts Options) ([]string, error) {
	api, err := openShiftDir()
	if err != nil {
		return nil, err
	}
	crd := func(group, name string) string {
		return filepath.Join(api, group, "zz_generated.crd-manifests", name+".crd.yaml")
	}
	paths := []string{
		crd("machineconfiguration/v1", "0000_80_machine-config_01_machineconfigs"),
		crd("machineconfiguration/v1", "0000_80_machine-config_01_machineconfigpools-SelfManagedHA"),
		crd("config/v1", "0000_00_cluster-version-operator_01_clusterversions-Default"),
		crd("config/v1", "0000_10_config-operator_01_infrastructures-Default"),
		crd("config/v1", "0000_00_cluster-version-operator_01_clusteroperators"),
		crd("machineconfiguration/v1", "0000_80_machine-config_01_containerruntimeconfigs"),
		crd("machineconfiguration/v1", "0000_80_machine-config_01_controllerconfigs-Default"),
		crd("machineconfiguration/v1", "0000_80_machine-config_01_kubeletconfigs-Default"),
	}
	if !opts.OldServer {
		paths = append(paths,
			crd("machineconfiguration/v1", "0000_80_machine-config_01_machineconfignodes-SelfManagedHA-Default"),
			crd("operator/v1", "0000_80_machine-config_01_machineconfigurations"),
			crd("machineconfiguration/v1", "0000_80_machine-config_01_machineosconfigs"),
			crd("machineconfiguration/v1", "0000_80_machine-config_01_machineosbuilds"))
	}
	if opts.MachineAPI {
		paths = append(paths,
			crd("machine/v1beta1", "0000_10_machine-api_01_machines-Default"),
			crd("machine/v1", "0000_10_control-plane-machine-set_01_controlplanemachinesets-Default"))
	}
	if opts.WithoutOperatorCRDs {
		return paths, nil
	}
	ours, err := RepoPath("config", "crd", "bases")
	return append(paths, ours), err
}
