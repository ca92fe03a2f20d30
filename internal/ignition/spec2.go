package ignition

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	ign2 "github.com/coreos/ignition/config/v2_2/types"
	ign3 "github.com/coreos/ignition/v2/config/v3_5/types"
)

// readSpec2 translates as much of a spec 2 section as the digest and the agent need.
func readSpec2(raw []byte) (Section, error) {
	var old ign2.Config
	err := withoutValue(json.Unmarshal(raw, &old))
	config := ign3.Config{
		Ignition: ign3.Ignition{Version: old.Ignition.Version},
		Passwd:   translatePasswd(old.Passwd),
		Storage:  translateStorage(old.Storage),
		Systemd:  ign3.Systemd{Units: translateUnits(old.Systemd.Units)},
	}
	return Section{Config: config, Spec2: true, unconvertible: unconvertible(&old)}, err
}

func unconvertible(old *ign2.Config) error {
	if len(old.Networkd.Units) > 0 {
		return errors.New("the networkd section cannot be converted to Ignition spec 3")
	}
	for _, file := range old.Storage.Files {
		if file.Filesystem == "" {
			return fmt.Errorf("file %s names no filesystem, which Ignition spec 2 requires", file.Path)
		}
	}
	return nil
}

// member is a user's key or a unit's drop-in.
type member struct{ owner, name string }

func translatePasswd(old ign2.Passwd) ign3.Passwd {
	var passwd ign3.Passwd
	for _, group := range old.Groups {
		passwd.Groups = append(passwd.Groups, ign3.PasswdGroup{Name: group.Name, Gid: group.Gid})
	}
	index, keys := map[string]int{}, map[member]bool{}
	for _, u := range old.Users {
		if _, seen := index[u.Name]; !seen {
			index[u.Name] = len(passwd.Users)
			passwd.Users = append(passwd.Users, ign3.PasswdUser{Name: u.Name})
		}
		user := &passwd.Users[index[u.Name]]
		user.PasswordHash, user.UID = u.PasswordHash, u.UID
		user.HomeDir, user.Shell, user.Gecos = nilIfZero(u.HomeDir), nilIfZero(u.Shell), nilIfZero(u.Gecos)
		for _, group := range u.Groups {
			user.Groups = append(user.Groups, ign3.Group(group))
		}
		for _, key := range u.SSHAuthorizedKeys {
			if id := (member{u.Name, string(key)}); !keys[id] {
				keys[id] = true
				user.SSHAuthorizedKeys = append(user.SSHAuthorizedKeys, ign3.SSHAuthorizedKey(key))
			}
		}
	}
	return passwd
}

func translateStorage(old ign2.Storage) ign3.Storage {
	var storage ign3.Storage
	// Spec 2 allows a path twice, and the last entry wins.
	seen := map[string]bool{}
	for _, file := range slices.Backward(old.Files) {
		if !seen[file.Path] {
			seen[file.Path] = true
			storage.Files = append(storage.Files, translateFile(file))
		}
	}
	slices.Reverse(storage.Files)
	for _, dir := range old.Directories {
		storage.Directories = append(storage.Directories,
			ign3.Directory{Node: translateNode(dir.Node), DirectoryEmbedded1: ign3.DirectoryEmbedded1{Mode: dir.Mode}})
	}
	for _, link := range old.Links {
		storage.Links = append(storage.Links,
			ign3.Link{Node: translateNode(link.Node), LinkEmbedded1: ign3.LinkEmbedded1{Target: new(link.Target), Hard: nilIfZero(link.Hard)}})
	}
	for _, disk := range old.Disks {
		storage.Disks = append(storage.Disks, ign3.Disk{Device: disk.Device})
	}
	for _, array := range old.Raid {
		raid := ign3.Raid{Name: array.Name, Level: new(array.Level)}
		for _, device := range array.Devices {
			raid.Devices = append(raid.Devices, ign3.Device(device))
		}
		storage.Raid = append(storage.Raid, raid)
	}
	for _, fs := range old.Filesystems {
		if fs.Mount != nil {
			storage.Filesystems = append(storage.Filesystems, ign3.Filesystem{Device: fs.Mount.Device, Format: new(fs.Mount.Format)})
		}
	}
	return storage
}

func translateFile(old ign2.File) ign3.File {
	file := ign3.File{Node: translateNode(old.Node), FileEmbedded1: ign3.FileEmbedded1{Mode: old.Mode}}
	contents := ign3.Resource{Source: new(old.Contents.Source), Compression: nilIfZero(old.Contents.Compression)}
	if old.Append {
		file.Append = []ign3.Resource{contents}
	} else {
		file.Contents = contents
	}
	return file
}

func translateNode(old ign2.Node) ign3.Node {
	node := ign3.Node{Path: old.Path}
	if old.User != nil {
		node.User = ign3.NodeUser{ID: old.User.ID, Name: nilIfZero(old.User.Name)}
	}
	if old.Group != nil {
		node.Group = ign3.NodeGroup{ID: old.Group.ID, Name: nilIfZero(old.Group.Name)}
	}
	return node
}

func translateUnits(old []ign2.Unit) []ign3.Unit {
	var units []ign3.Unit
	for _, u := range old {
		unit := ign3.Unit{Name: u.Name, Contents: nilIfZero(u.Contents), Enabled: cmp.Or(u.Enabled, nilIfZero(u.Enable)), Mask: nilIfZero(u.Mask)}
		for _, d := range u.Dropins {
			unit.Dropins = append(unit.Dropins, ign3.Dropin{Name: d.Name, Contents: nilIfZero(d.Contents)})
		}
		units = append(units, unit)
	}
	return units
}

// mergeUnits keeps the last entry for each unit, with the drop-ins of all.
func mergeUnits(listed []ign3.Unit) []ign3.Unit {
	var units []ign3.Unit
	index, dropins := map[string]int{}, map[member]bool{}
	for _, u := range slices.Backward(listed) {
		if _, seen := index[u.Name]; !seen {
			index[u.Name] = len(units)
			units = append(units, ign3.Unit{Name: u.Name, Contents: u.Contents, Enabled: u.Enabled, Mask: u.Mask})
		}
		unit := &units[index[u.Name]]
		for _, d := range u.Dropins {
			if id := (member{u.Name, d.Name}); !dropins[id] {
				dropins[id] = true
				unit.Dropins = append(unit.Dropins, d)
			}
		}
	}
	slices.Reverse(units)
	return units
}

func nilIfZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
