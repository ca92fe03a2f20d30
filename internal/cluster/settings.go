package cluster

import operatorv1 "github.com/openshift/api/operator/v1"

// Settings is what matters of the MachineConfiguration named cluster, with which an administrator tunes the MCO.
type Settings struct {
	// Policy is the NodeDisruptionPolicy.
	Policy Policy
	// PolicyIsWhole is true if Policy is the one that the MCO has merged with its defaults. Otherwise it has the administrator's rules alone.
	PolicyIsWhole bool
	// Waived are the kinds of entry that may change although no running node applies them.
	Waived []EntryKind
}

// SettingsKnown reports whether Settings is what the cluster has, even if that is none.
func (s *Snapshot) SettingsKnown() bool {
	gap := s.Unread[PartSettings]
	return s.Settings != nil || s.Live && (gap == "" || gap == GapAbsent)
}

// Policy says what a daemon does in place of a reboot.
type Policy struct {
	// Files are by path or directory, and Units by name.
	Files, Units map[string][]PolicyAction
	SSHKey       []PolicyAction
}

// PolicyAction is one thing that a daemon does after an update.
type PolicyAction struct {
	Type operatorv1.NodeDisruptionPolicyStatusActionType
	// Service is what it reloads or restarts.
	Service string
}
