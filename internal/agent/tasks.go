package agent

import "slices"

// Task is a job that the agent can do on a host. It is the agent's first argument.
type Task string

const (
	// RestoreFiles rewrites every drifted file and unit from the config on the node's disk.
	RestoreFiles Task = "restore-files"
	// CheckFiles says whether RestoreFiles would find anything to do, and changes nothing.
	CheckFiles Task = "check-files"
	// ForceReapply creates the daemon's forcefile and waits for the daemon to take it.
	ForceReapply Task = "force-reapply"
	// WithdrawForce takes back the forcefile or the true copy that an agent may have left, as one that is killed does.
	WithdrawForce Task = "withdraw-force"
	// RedoOSUpdate shows the daemon a true copy of its config, so that it applies what the booted deployment lacks.
	RedoOSUpdate Task = "redo-os-update"
	// ClearOSTransaction cancels a transaction of rpm-ostree that makes no progress.
	ClearOSTransaction Task = "clear-os-transaction"
	// ExportConfig copies the config on the node's disk into an existing Secret.
	ExportConfig Task = "export-config"
	// InspectHost puts a reading of the host into an existing Secret, and changes nothing.
	InspectHost Task = "inspect-host"
)

// Needs is what a task must be given. The zero value is a read-only host, and no right in the API.
type Needs struct {
	Task Task
	// WritableHost comes with a step ID, under which the task records what it does.
	WritableHost bool
	// Config is the name of the config that the disk must hold.
	Config bool
	// Programs are the host's own, such as rpm-ostree. They talk to its services, so the pod shares its processes and network, as the daemon's does.
	Programs bool
	// Secret comes with a token. The operator's agents have none, so only the CLI starts such a task.
	Secret bool
}

var tasks = []Needs{
	{Task: RestoreFiles, WritableHost: true, Config: true},
	{Task: CheckFiles, Config: true},
	{Task: ForceReapply, WritableHost: true},
	{Task: WithdrawForce, WritableHost: true},
	{Task: RedoOSUpdate, WritableHost: true, Config: true, Programs: true},
	{Task: ClearOSTransaction, WritableHost: true, Programs: true},
	{Task: ExportConfig, Config: true, Secret: true},
	{Task: InspectHost, Programs: true, Secret: true},
}

// Tasks lists the tasks.
func Tasks() []Task {
	names := make([]Task, len(tasks))
	for i := range tasks {
		names[i] = tasks[i].Task
	}
	return names
}

// Needs returns the task's row, or the zero value for a task that has none.
func (t Task) Needs() Needs {
	if i := slices.IndexFunc(tasks, func(n Needs) bool { return n.Task == t }); i >= 0 {
		return tasks[i]
	}
	return Needs{}
}
