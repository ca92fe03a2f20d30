package host_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

// standInRPMOSTree answers from the files under /os, and notes there what it was asked to change.
const standInRPMOSTree = `#!/bin/sh
case "$*" in
"status --json")
  transaction=null; [ ! -e os/transaction ] || transaction='["Upgrade",":1.7","/os"]'
  printf '{"deployments":[%s%s],"transaction":%s}' "$(cat os/pending 2>/dev/null)" "$(cat os/booted)" "$transaction" ;;
status) [ ! -e os/transaction ] || echo "Transaction: $(cat os/transaction)"; [ ! -e os/after-status ] || . os/after-status ;;
kargs) cat os/pending-arguments 2>/dev/null || cat os/arguments ;;
"cleanup -p") echo "$*" >>os/changes; [ -e os/pinned ] || rm -f os/pending os/pending-arguments ;;
cancel) echo "$*" >>os/changes; rm os/transaction ;;
*) echo "unknown command" >&2; exit 1 ;;
esac
`

const (
	oldImage, newImage = "registry.example/os@sha256:aa", "registry.example/os@sha256:bb"
	baseArguments      = "rw root=UUID=0 "
)

// osSpec is the OS of a config, or of a deployment.
type osSpec struct {
	Image      string   `json:"osImageURL"`
	Arguments  []string `json:"kernelArguments"`
	Extensions []string `json:"extensions"`
	Kernel     string   `json:"kernelType"`
}

// boot gives the node an rpm-ostree with a booted deployment of oldImage.
func (n *node) boot(arguments string, packages ...string) *node {
	n.WithoutChroot()
	list, _ := json.Marshal(packages)
	n.write("/usr/bin/rpm-ostree", standInRPMOSTree, 0o755)
	n.write("/os/booted", fmt.Sprintf(`{"booted":true,"container-image-reference":"ostree-unverified-registry:%s","requested-packages":%s}`, oldImage, list), 0o644)
	n.write("/os/arguments", baseArguments+arguments+"\n", 0o644)
	n.write("/proc/cmdline", "BOOT_IMAGE=/vmlinuz "+baseArguments+arguments+"\n", 0o644)
	return n
}

func (n *node) stage(arguments string) {
	n.write("/os/pending", `{"booted":false,"staged":true},`, 0o644)
	n.write("/os/pending-arguments", baseArguments+arguments+"\n", 0o644)
}

// wants puts a config with one file on the node's disk.
func (n *node) wants(spec osSpec) *node {
	fields, _ := json.Marshal(spec)
	n.write("/etc/a", secret, 0o644)
	n.write(configFile, `{"kind":"MachineConfig","metadata":{"name":"rendered-1","uid":"u"},"spec":{"fips":true,"config":`+
		ignition("3.2.0", file("/etc/a", secret), "")+","+string(fields[1:])+"}", 0o644)
	return n
}

// changes lists the commands that changed something.
func (n *node) changes() string {
	asked, _ := os.ReadFile(n.path("/os/changes")) // there may have been none
	return strings.TrimSpace(string(asked))
}
