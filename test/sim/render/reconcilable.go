package render

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/coreos/ignition/v2/config/v3_5/types"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
)

// Forcefile is the file that makes the daemon skip validation, rewrite everything and reboot.
const Forcefile = "/run/machine-config-daemon-force"

var errFIPS = errors.New("detected change to FIPS flag; refusing to modify FIPS on a running cluster")

// CheckUpdate is the daemon's test of whether a node whose kernel has the given FIPS mode can go
// from one config to another. An error makes the node Unreconcilable.
func (r *Rules) CheckUpdate(from, to *mcfgv1.MachineConfig, kernelFIPS bool) error {
	err := r.compare(from, to)
	if err != nil && !r.Legacy {
		err = fmt.Errorf("configs %s, %s are not reconcilable: %w", from.Name, to.Name, err)
	}
	if err == nil && to.Spec.FIPS != kernelFIPS {
		err = errFIPS
	}
	if err != nil {
		return fmt.Errorf("can't reconcile config %s with %s: %w", from.Name, to.Name, err)
	}
	return nil
}

// CheckRender is the 4.20 render controller's test of a new render against the pool's target. It
// blames the first source that fails on its own in the same way, which may be an innocent one.
func (r *Rules) CheckRender(target, rendered *mcfgv1.MachineConfig, sources []*mcfgv1.MachineConfig) error {
	whole := r.compare(target, rendered)
	if whole == nil {
		return nil
	}
	var components []string
	for _, source := range r.mergeOrder(sources) {
		err := r.compare(target, source)
		if err == nil {
			continue
		}
		if _, cause, ok := strings.Cut(err.Error(), ": "); ok && strings.Contains(whole.Error(), cause) {
			return fmt.Errorf("reconciliation failed between current config %q and base config %q: %s", target.Name, source.Name, cause)
		}
		components = append(components, err.Error())
	}
	return fmt.Errorf("render reconciliation error: %w; component errors: %s", whole, append(components, "<nil>")[0])
}

func (r *Rules) compare(from, to *mcfgv1.MachineConfig) error {
	before, err := r.Parse(from)
	if err != nil {
		return fmt.Errorf("parsing old Ignition config from machineconfig %q failed: %w", from.Name, err)
	}
	after, err := r.Parse(to)
	if err != nil {
		return fmt.Errorf("parsing new Ignition config from machineconfig %q failed: %w", to.Name, err)
	}
	if err = r.compareIgnition(&before, &after); r.Legacy {
		return err
	}
	if err == nil && from.Spec.FIPS != to.Spec.FIPS {
		err = errFIPS
	}
	if err != nil {
		// The real message has the two names this way round.
		return fmt.Errorf("new machineconfig %q is not reconcilable against %q: %w", from.Name, to.Name, err)
	}
	return nil
}

func (r *Rules) compareIgnition(before, after *types.Config) error {
	if err := r.comparePasswd(before.Passwd, after.Passwd); err != nil && r.Legacy {
		return err
	} else if err != nil {
		return fmt.Errorf("invalid passwd change(s): %w", err)
	}
	for _, section := range []struct {
		name string
		same bool
	}{
		{"kargs", reflect.DeepEqual(before.KernelArguments, after.KernelArguments)},
		{"disks", reflect.DeepEqual(before.Storage.Disks, after.Storage.Disks)},
		{"filesystems", reflect.DeepEqual(before.Storage.Filesystems, after.Storage.Filesystems)},
		{"raid", reflect.DeepEqual(before.Storage.Raid, after.Storage.Raid)},
		{"directories", reflect.DeepEqual(before.Storage.Directories, after.Storage.Directories)},
		{"links", len(after.Storage.Links) == 0 || reflect.DeepEqual(before.Storage.Links, after.Storage.Links)},
	} {
		if !section.same {
			return fmt.Errorf("ignition %s section contains changes", section.name)
		}
	}
	for _, file := range after.Storage.Files {
		if len(file.Append) > 0 {
			return fmt.Errorf("ignition file %v includes append", file.Path)
		}
		if file.Path == Forcefile && !r.Legacy {
			return fmt.Errorf("cannot create %s via Ignition", file.Path)
		}
	}
	return nil
}

const unsupportedUserChange = "ignition passwd user section contains unsupported changes: "

func (r *Rules) comparePasswd(before, after types.Passwd) error {
	switch {
	case !reflect.DeepEqual(before.Groups, after.Groups):
		return errors.New("ignition Passwd Groups section contains changes")
	case reflect.DeepEqual(before.Users, after.Users):
		return nil
	case len(after.Users) == 0 && r.Legacy:
		return errors.New(unsupportedUserChange + "user core may not be deleted")
	case len(after.Users) == 0:
		return nil
	case slices.ContainsFunc(after.Users, func(u types.PasswdUser) bool { return u.Name != "core" }):
		return errors.New(unsupportedUserChange + "non-core user")
	}
	return r.checkCoreUser(after.Users[len(after.Users)-1])
}

func (r *Rules) checkCoreUser(user types.PasswdUser) error {
	allowed := types.PasswdUser{Name: user.Name, SSHAuthorizedKeys: user.SSHAuthorizedKeys}
	if !r.Legacy {
		allowed.PasswordHash = user.PasswordHash
	}
	switch {
	case len(allowed.SSHAuthorizedKeys) == 0 && allowed.PasswordHash == nil:
		return errors.New(unsupportedUserChange + "user must be core and have 1 or more sshKeys")
	case reflect.DeepEqual(user, allowed):
		return nil
	case r.Legacy:
		return errors.New(unsupportedUserChange + "non-sshKey changes")
	default:
		return errors.New("SSH keys and password hash are not reconcilable")
	}
}
