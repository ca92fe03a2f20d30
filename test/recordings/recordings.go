// Package recordings holds what the Machine Config Operator's real render and node controllers did
// on a real API server, with scripted daemons. Each file is a v1/List of one pool, its nodes and its
// MachineConfigs after the step that it is named for. 4.11-prerelease merges configs as 4.6 to 4.10 do.
//
// expected.tsv gives the cause, culprit and actions that a diagnosis must report for a file:
// "-" is none, and "*" is any or none.
package recordings

import "embed"

// FS holds the recordings, as <release>/<scenario>/<step>.json, and expected.tsv.
//
//go:embed 4.11-prerelease 4.20 expected.tsv
var FS embed.FS
