// Package lake owns the data directory: its layout, its format version, its writer's lock and the commit protocol of its Parquet tables.
package lake

import "path/filepath"

// Format is the version of the data directory that this program writes.
const Format = 1

// The data directory holds unredacted telemetry, so only owner and group may read it.
const (
	DirMode  = 0o750
	FileMode = 0o640
)

// Dir is a data directory.
type Dir struct {
	Path string
}

// Lake holds one folder for each table.
func (d Dir) Lake() string { return filepath.Join(d.Path, "lake") }

// Results holds one folder of result views for each analysis.
func (d Dir) Results() string { return filepath.Join(d.Path, "results") }

// Proposals holds one folder for each proposal.
func (d Dir) Proposals() string { return filepath.Join(d.Path, "proposals") }

// Report holds the newest report.
func (d Dir) Report() string { return filepath.Join(d.Path, "report") }

// Cache holds what can be deleted at the cost of time or tokens only.
func (d Dir) Cache() string { return filepath.Join(d.Path, "cache") }

// Open returns the data directory at path for reading. It creates nothing: a missing directory is an empty lake.
func Open(path string) (Dir, error) {
	return Dir{Path: path}, nil
}
