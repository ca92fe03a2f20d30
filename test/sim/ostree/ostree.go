// Package ostree is a simulated host's OS: its deployments, and the rpm-ostree that changes them. The state is in
// files on the host's disk, where the scripts in programs/ show it to the real agent, and change it for that.
package ostree

import (
	"embed"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"mcremediation.io/operator/test/sim/disk"
)

// StateDir holds the state. An empty file there is as good as none, so that a script needs no rm.
const StateDir = "/sysroot/ostree/simulated/"

const (
	transactionFile = StateDir + "transaction"
	journalFile     = StateDir + "finalize-journal"
	changesFile     = StateDir + "changes"
)

//go:embed programs
var programs embed.FS

// OS is the deployments of one host.
type OS struct {
	disk *disk.Disk
	// pivots is true before 4.12, where a deployment names its image only in a custom origin.
	pivots bool
	Sources
}

// Sources is what the registry and the package repositories do for a host.
type Sources struct {
	// UnpullableImage is an OS image that the registry does not have.
	UnpullableImage string
	// RebaseError, unless it is empty, is what rpm-ostree prints when it fails any rebase.
	RebaseError string
	// MissingPackage is one that no repository has.
	MissingPackage string
}

// Install gives a disk its programs, and its first deployment.
func Install(d *disk.Disk, pivots bool, first Deployment) (*OS, error) {
	o := &OS{disk: d, pivots: pivots}
	scripts, err := fs.ReadDir(programs, "programs")
	errs := []error{err, o.store(booted, first), d.Write("/boot/loader/entries/ostree-1.conf", []byte("title RHCOS\n"))}
	for _, script := range scripts {
		text, err := programs.ReadFile("programs/" + script.Name())
		errs = append(errs, err, d.WriteProgram("/usr/bin/"+strings.TrimSuffix(script.Name(), ".sh"), text))
	}
	return o, errors.Join(errs...)
}

// Booted returns the running deployment.
func (o *OS) Booted() Deployment {
	deployment, _ := o.load(booted)
	return deployment
}

// Staged returns the deployment that the next boot takes up, if there is one.
func (o *OS) Staged() (Deployment, bool) { return o.load(staged) }

// next returns the deployment that a change starts from.
func (o *OS) next() Deployment {
	if deployment, exists := o.Staged(); exists {
		return deployment
	}
	return o.Booted()
}

// NextArguments is what `rpm-ostree kargs` prints: those of the staged deployment, if there is one.
func (o *OS) NextArguments() []string { return o.next().allArguments() }

// CommandLine is what the running kernel was started with.
func (o *OS) CommandLine() []string {
	return slices.Concat([]string{"BOOT_IMAGE=(hd0,gpt3)/boot/ostree/rhcos/vmlinuz"}, o.Booted().allArguments())
}

// Stage makes a deployment the one for the next boot.
func (o *OS) Stage(deployment Deployment) error { return o.store(staged, deployment) }

// Finalize is a shutdown that makes the staged deployment, if any, the booted one.
func (o *OS) Finalize() error {
	deployment, exists := o.Staged()
	if !exists {
		return o.shutDown("")
	}
	const swapped = "Bootloader updated; bootconfig swap: yes; bootversion: boot.0.1, deployment count change: 1\n"
	return errors.Join(o.store(rollback, o.Booted()), o.store(booted, deployment),
		o.shutDown(finalizing+swapped+finalizeUnit+": Deactivated successfully.\n"))
}

const (
	finalizeUnit = "ostree-finalize-staged.service"
	finalizing   = "Finalizing staged deployment\n"
)

// Lose is a shutdown that drops the staged deployment. A cause is left in the journal, after "error: ". With none the
// journal says nothing, as after a power cut.
func (o *OS) Lose(cause string) error {
	if cause == "" {
		return o.shutDown("")
	}
	return o.shutDown(finalizing + "error: " + strings.TrimPrefix(cause, "error: ") + "\n" + finalizeUnit + ": Failed with result 'exit-code'.\n")
}

func (o *OS) shutDown(journal string) error {
	errs := []error{o.disk.Remove(string(staged)), o.EndTransaction(), o.disk.Remove(journalFile)}
	if journal != "" {
		errs = append(errs, o.disk.Write(journalFile, []byte(journal)))
	}
	return errors.Join(errs...)
}

// FinalizeFailure returns the error in the journal of the last shutdown, if it has one.
func (o *OS) FinalizeFailure() string {
	for _, line := range o.lines(journalFile) {
		if strings.HasPrefix(line, "error:") {
			return line
		}
	}
	return ""
}

// StartTransaction keeps rpm-ostree busy until the transaction is ended. A hung one outlasts `rpm-ostree cancel`.
func (o *OS) StartTransaction(title string, hung bool) error {
	state := "running"
	if hung {
		state = "hung"
	}
	return o.disk.Write(transactionFile, []byte(title+"\n"+state+"\n"))
}

// Transaction returns the title of the transaction in progress, or nothing.
func (o *OS) Transaction() string {
	if lines := o.lines(transactionFile); len(lines) > 0 {
		return lines[0]
	}
	return ""
}

// EndTransaction is what a restart of rpm-ostreed does.
func (o *OS) EndTransaction() error { return o.disk.Remove(transactionFile) }

// Changes returns the commands by which the host's programs were asked to change something, in order.
// The simulated daemon does not use those programs.
func (o *OS) Changes() []string { return o.lines(changesFile) }

func (o *OS) lines(name string) []string {
	text, _ := o.disk.Read(name) // a missing file is an empty one
	if len(text) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
}
