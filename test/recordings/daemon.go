package recordings

import "embed"

// Daemon holds what the real machine-config daemon did, as daemon/<release>/<scenario>.json. Each file is one run
// of upstream's unmodified daemon and controllers, at the commit that it names, on a real API server and a scratch
// root. systemctl was real but off line. rpm-ostree, rpm, the journal, Ignition, the kubelet and the reboot were stubs.
//
// test/sim/daemon/recording_test.go describes the format.
//
//go:embed daemon
var Daemon embed.FS
