package invariants

// The product's names, as its documentation gives them.
const (
	operatorNamespace = "mcremediation"
	// cliNamespace starts the name of the namespace that a run of the CLI makes for its agents.
	cliNamespace = "mcremediation-repair-"
	// inspectNamespace is the same for a run that only reads hosts.
	inspectNamespace = "mcremediation-inspect-"
	leaseNamespace   = "medik8s-leases"

	leaderLease   = "mcremediation-leader"
	repairerLease = "mcremediation-repairer"
	// nodeLease starts the name of a node's Lease.
	nodeLease = "node-"

	operatorHolder = "mcremediation"
	// cliHolder starts the identity of a run of the CLI.
	cliHolder = "mcremediation-cli"

	restoreTask  = "restore-files"
	checkTask    = "check-files"
	forceTask    = "force-reapply"
	withdrawTask = "withdraw-force"
	redoTask     = "redo-os-update"
	clearTask    = "clear-os-transaction"
	exportTask   = "export-config"
	inspectTask  = "inspect-host"

	trueCopySuffix = ".as-booted"
	parkedSuffix   = ".parked-by-mcremediation"
)

// notes may be appended to a node's reason.
var notes = []string{" [mcremediation: waiting for the next report]", " [mcremediation: repaired since this report]"}
