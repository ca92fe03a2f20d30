package host

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"mcremediation.io/operator/internal/agent"
)

const currentConfigPath = "/etc/machine-config-daemon/currentconfig"

// machineConfig is the part of a MachineConfig that the agent reads.
type machineConfig struct {
	Metadata struct {
		Name string `json:"name"`
	} `json:"metadata"`
	Spec struct {
		Config json.RawMessage `json:"config"`
	} `json:"spec"`

	raw []byte
}

// CurrentConfig returns the daemon's copy of the MachineConfig that it last
// applied, if the boot and the config are the ones in the request.
func (h *Host) CurrentConfig(r agent.Request) ([]byte, error) {
	config, err := h.currentConfig(r)
	return config.raw, err
}

func (h *Host) currentConfig(r agent.Request) (machineConfig, error) {
	if err := h.checkBoot(r.BootID); err != nil {
		return machineConfig{}, err
	}
	raw, err := h.readFile(currentConfigPath)
	if errors.Is(err, fs.ErrNotExist) {
		return machineConfig{}, errNoConfig
	}
	if err != nil {
		return machineConfig{}, fmt.Errorf("reading the config on the disk: %w", err)
	}
	config := machineConfig{raw: raw}
	if err := unmarshal(raw, &config); err != nil {
		return machineConfig{}, fmt.Errorf("decoding %s: %w", currentConfigPath, err)
	}
	if config.Metadata.Name == "" {
		return machineConfig{}, fmt.Errorf("decoding %s: the config has no name", currentConfigPath)
	}
	if config.Metadata.Name != r.Config {
		return machineConfig{}, wrongConfigError{got: config.Metadata.Name, want: r.Config}
	}
	return config, nil
}

// unmarshal is json.Unmarshal with errors that do not quote the input.
func unmarshal(data []byte, into any) error {
	err := json.Unmarshal(data, into)
	if err == nil {
		return nil
	}
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("field %q has the wrong type", wrongType.Field)
	}
	return errors.New("it is not valid JSON")
}
