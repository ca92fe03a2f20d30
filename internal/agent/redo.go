package agent

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"
)

const trueCopySuffix = ".as-booted"

// TrueCopyName names the true copy of a config: one that has its files, and describes the deployment that the host has booted.
// The daemon starts from the copy on its disk only if that has another name than the config that the node wants.
func TrueCopyName(config string) string { return OriginalName(config) + trueCopySuffix }

// OriginalName is the reverse of TrueCopyName. Any other name stays as it is.
func OriginalName(config string) string { return strings.TrimSuffix(config, trueCopySuffix) }

// Redo is what RedoOSUpdate must know beyond the config on the disk. It has no kernel argument's value.
type Redo struct {
	// Arguments are the fingerprints of the kernel arguments that earlier configs gave the host, and Extensions are their
	// extensions. They tell what the lost update was to remove from what came with the OS or was added by hand.
	Arguments  []uint32 `json:"arguments,omitempty"`
	Extensions []string `json:"extensions,omitempty"`
	// Packages has one package of each extension that is not named after its own.
	Packages map[string]string `json:"packages,omitempty"`
	// NextImage is the fingerprint of the image that the node goes on to, and NextKernel its kernel type. They are
	// zero if that is the config on the disk.
	NextImage  uint32 `json:"nextImage,omitempty"`
	NextKernel string `json:"nextKernel,omitempty"`
	// Forcefile is for a daemon that validates the config that it rebooted into, whatever is on the disk.
	Forcefile bool `json:"forcefile,omitempty"`
	// Mended is a person's word that what kept the last deployment from being finalized is gone.
	Mended bool `json:"mended,omitempty"`
}

// String gives the value of the flag --redo, in base64 like that of --abandoned. It is empty if there is nothing to say.
func (r *Redo) String() string {
	data, _ := json.Marshal(r) // strings, numbers and booleans always encode
	if string(data) == "{}" {
		return ""
	}
	return base64.RawURLEncoding.EncodeToString(data)
}

// Set reads the value of the flag.
func (r *Redo) Set(value string) error {
	data, err := base64.RawURLEncoding.DecodeString(value)
	if err != nil || json.Unmarshal(data, r) != nil {
		return errors.New("it is not a value that the operator has made")
	}
	return nil
}
