// Package library holds the bundled QA agents and their skills, which the demo runs on and init can copy.
package library

import "embed"

// Template holds the folders skills and agents.
//
//go:embed skills agents
var Template embed.FS
