package host

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"syscall"
	"time"

	"mcremediation.io/operator/internal/agent"
)

const (
	backupsDir      = stateDir + "/backups"
	manifestName    = "manifest.json"
	manifestVersion = 1
	copiesDir       = "files"

	// maxBackupSize keeps a backup from filling the node's disk.
	maxBackupSize = 256 << 20
	// A backup is pruned only when it is both past this age and not among the newest.
	backupLifetime = 90 * 24 * time.Hour
	backupsKept    = 10
)

// manifest describes a backup. Its format is documented in docs/node-agent.md.
type manifest struct {
	Version   int           `json:"version"`
	StepID    string        `json:"stepID"`
	Config    string        `json:"config"`
	BootID    string        `json:"bootID"`
	CreatedAt time.Time     `json:"createdAt"`
	Entries   []backupEntry `json:"entries"`
}

// backupEntry is what was at one path before the restore.
type backupEntry struct {
	Path   string `json:"path"`
	Type   string `json:"type"`
	Mode   string `json:"mode,omitempty"`
	Owner  string `json:"owner,omitempty"`
	Label  string `json:"label,omitempty"`
	Target string `json:"target,omitempty"`
	// Children are the contents of a directory.
	Children []backupEntry `json:"children,omitempty"`
}

// backUp keeps what the changes will replace, and returns the backup's path on
// the host. A backup appears whole or not at all, and never replaces another.
func (h *Host) backUp(r agent.Request, changes []change) (string, error) {
	base, err := h.makeStateDir(backupsDir)
	if err != nil {
		return "", err
	}
	b := backup{host: h, dir: path.Join(base, ".partial"), room: maxBackupSize}
	if err := h.removeAll(b.dir); err != nil {
		return "", err
	}
	defer func() { _ = h.removeAll(b.dir) }()
	if err := h.makeDirs(b.dir, privateDirMode); err != nil {
		return "", err
	}
	m := manifest{Version: manifestVersion, StepID: r.StepID, Config: r.Config, BootID: r.BootID, CreatedAt: h.now().UTC()}
	for _, c := range changes {
		entry, err := b.keep(c.path, c.name, c.found)
		if err != nil {
			return "", fmt.Errorf("%s: %w", c.path, err)
		}
		m.Entries = append(m.Entries, entry)
	}
	if err := h.writeJSON(path.Join(b.dir, manifestName), m); err != nil {
		return "", err
	}
	free, err := h.freeBackupName(base, r.StepID)
	if err != nil {
		return "", err
	}
	name := path.Join(base, free)
	if err := h.root.Rename(b.dir, name); err != nil {
		return "", err
	}
	return path.Join(backupsDir, free), h.syncDir(path.Dir(name))
}

// freeBackupName is the step's ID the first time, and a directory inside that one afterwards.
func (h *Host) freeBackupName(base, stepID string) (string, error) {
	free := stepID
	for run := 2; ; run++ {
		if found, err := h.lstat(path.Join(base, free)); found == nil {
			return free, err
		}
		free = path.Join(stepID, fmt.Sprintf("run-%d", run))
	}
}

// backup is a backup in the making.
type backup struct {
	host *Host
	dir  string
	room int64
}

func (b *backup) keep(hostPath, name string, found fs.FileInfo) (entry backupEntry, err error) {
	if found == nil {
		return backupEntry{Path: hostPath, Type: "absent"}, nil
	}
	if err := b.host.checkNotMounted(name, found); err != nil {
		return entry, err
	}
	stat := found.Sys().(*syscall.Stat_t)
	entry = backupEntry{Path: hostPath, Mode: fmt.Sprintf("%04o", stat.Mode&0o7777), Owner: fmt.Sprintf("%d:%d", stat.Uid, stat.Gid)}
	if b.room -= found.Size(); b.room < 0 {
		return entry, fmt.Errorf("the backup would exceed %d MiB", maxBackupSize>>20)
	}
	switch found.Mode().Type() {
	case 0:
		entry.Type = "file"
		if entry.Label, err = b.host.labelOf(name); err == nil {
			err = b.copyFile(name, path.Join(b.dir, copiesDir, hostPath), found.Size())
		}
	case fs.ModeSymlink:
		entry.Type = "symlink"
		entry.Target, err = b.host.root.Readlink(name)
	case fs.ModeDir:
		entry.Type = "directory"
		entry.Children, err = b.keepChildren(hostPath, name)
	default:
		entry.Type = "special"
	}
	return entry, err
}

func (b *backup) copyFile(from, to string, size int64) error {
	if err := b.host.makeDirs(path.Dir(to), privateDirMode); err != nil {
		return err
	}
	if err := b.host.create(to, b.host.copyOf(from, size), nil); err != nil {
		return err
	}
	return b.host.syncDir(path.Dir(to))
}

func (b *backup) keepChildren(hostPath, name string) ([]backupEntry, error) {
	children, err := fs.ReadDir(b.host.root.FS(), name)
	if err != nil {
		return nil, err
	}
	entries := make([]backupEntry, len(children))
	for i, child := range children {
		childName := path.Join(name, child.Name())
		found, err := b.host.lstat(childName)
		if err != nil {
			return nil, err
		}
		if entries[i], err = b.keep(path.Join(hostPath, child.Name()), childName, found); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// readManifest returns the manifest of a step's first backup, if it has one that this agent understands.
func (h *Host) readManifest(stepID string) (manifest, bool) {
	var m manifest
	data, err := h.readFile(path.Join(backupsDir, stepID, manifestName))
	ok := err == nil && unmarshal(data, &m) == nil && m.Version == manifestVersion && m.StepID == stepID
	return m, ok
}

// pruneBackups removes old backups, but never that of the current step, nor anything it cannot read.
func (h *Host) pruneBackups(currentStep string) error {
	base, err := h.follow(backupsDir)
	if err != nil {
		return err
	}
	entries, err := h.readDir(backupsDir)
	var manifests []manifest
	for _, entry := range entries {
		if m, ok := h.readManifest(entry.Name()); ok {
			manifests = append(manifests, m)
		}
	}
	slices.SortFunc(manifests, func(a, b manifest) int { return b.CreatedAt.Compare(a.CreatedAt) })
	for _, m := range manifests[min(backupsKept, len(manifests)):] {
		if m.StepID != currentStep && h.now().Sub(m.CreatedAt) > backupLifetime {
			err = errors.Join(err, h.removeAll(path.Join(base, m.StepID)))
		}
	}
	return err
}
