// Package docs carries the manual into the CLI, for oc mcr explain.
package docs

import "embed"

// Pages are the manual's Markdown files.
//
//go:embed *.md
var Pages embed.FS
