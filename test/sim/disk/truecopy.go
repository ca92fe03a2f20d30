package disk

import (
	"os"
	"path/filepath"
)

// HasTrueCopy reports whether the config on the disk is one that an agent has put there. It goes by the time of modification,
// which the agent sets to 1970, because a read would tell the agent that the daemon has taken the file.
func (d *Disk) HasTrueCopy() bool {
	info, err := os.Stat(filepath.Join(d.Dir(), CurrentConfigPath))
	return err == nil && info.ModTime().UTC().Year() == 1970
}
