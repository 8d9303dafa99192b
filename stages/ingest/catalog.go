package ingest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillmend/skillmend/internal/schema"
	"github.com/skillmend/skillmend/pipeline/lake"
)

const catalogName = schema.CatalogFile

// catalog lists the files of a lake's tables as they were committed. It tells when the derived tables can no longer be trusted.
type catalog struct {
	// Version is that of the rules that made the derived tables. A lake without a catalog has 0.
	Version int `json:"version"`
	// Files are keyed by their path in the lake.
	Files map[string]fileState `json:"files"`
}

type fileState struct {
	Size     int64  `json:"size"`
	Modified int64  `json:"modified"`
	Checksum uint32 `json:"checksum"`
}

// readCatalog returns an empty catalog of version 0 where the file is missing or damaged.
func readCatalog(lakeDir string) *catalog {
	c := &catalog{}
	if text, err := os.ReadFile(filepath.Join(lakeDir, catalogName)); err != nil || json.Unmarshal(text, c) != nil || c.Files == nil {
		return &catalog{Files: map[string]fileState{}}
	}
	return c
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func stateOf(path string) (fileState, error) {
	file, err := os.Open(path)
	if err != nil {
		return fileState{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return fileState{}, err
	}
	sum := crc32.New(castagnoli)
	_, err = io.Copy(sum, file)
	return fileState{info.Size(), info.ModTime().UnixNano(), sum.Sum32()}, err
}

// add lists the file that is now at path under its name in the lake.
func (c *catalog) add(name, path string) (err error) {
	c.Files[filepath.ToSlash(name)], err = stateOf(path)
	return err
}

// addAll lists the files that are now in dir as those of a partition.
func (c *catalog) addAll(partition, dir string) error {
	files, err := os.ReadDir(dir)
	for _, file := range files {
		err = cmp.Or(err, c.add(path.Join(partition, file.Name()), filepath.Join(dir, file.Name())))
	}
	return err
}

// removeAll drops the files of some partitions.
func (c *catalog) removeAll(partitions map[string]bool) {
	maps.DeleteFunc(c.Files, func(name string, _ fileState) bool { return partitions[path.Dir(name)] })
}

// intact tells whether a listed file still has its content. It reads only a file whose time has changed, as in a copy, and notes the new time.
func (c *catalog) intact(lakeDir, name string) bool {
	listed, known := c.Files[name]
	info, err := os.Stat(filepath.Join(lakeDir, name))
	if !known || err != nil || info.Size() != listed.Size {
		return false
	}
	if info.ModTime().UnixNano() == listed.Modified {
		return true
	}
	now, err := stateOf(filepath.Join(lakeDir, name))
	if err != nil || now.Checksum != listed.Checksum {
		return false
	}
	c.Files[name] = now
	return true
}

// changed returns the files that were added, removed or altered by other means than a commit.
func (c *catalog) changed(lakeDir string) ([]string, error) {
	dated, datedErr := datedFiles(lakeDir)
	archives, archivesErr := visibleFiles(lakeDir, lake.ArchiveEntriesTable+"/*.parquet")
	scores, err := visibleFiles(lakeDir, schema.FileScoresTable+"/*.parquet")
	names := slices.AppendSeq(slices.Concat(dated, archives, scores), maps.Keys(c.Files))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return c.intact(lakeDir, name) }), cmp.Or(datedErr, archivesErr, err)
}

// stage makes tx replace the lake's catalog, unless that is the same or there is nothing to list.
func (c *catalog) stage(tx *lake.Tx, lakeDir string) error {
	text, err := json.Marshal(c)
	if err != nil {
		return err
	}
	path := filepath.Join(lakeDir, catalogName)
	if saved, err := os.ReadFile(path); bytes.Equal(saved, text) || err != nil && len(c.Files) == 0 {
		return nil
	}
	staged := tx.Stage()
	if err := os.WriteFile(staged, text, lake.FileMode); err != nil {
		return err
	}
	tx.Publish(staged, path)
	return nil
}

// datedFiles returns the paths in the lake of the files of its dated tables.
func datedFiles(lakeDir string) ([]string, error) {
	return visibleFiles(lakeDir, "*/date=*/*.parquet")
}

func visibleFiles(lakeDir, pattern string) ([]string, error) {
	names, err := fs.Glob(os.DirFS(lakeDir), pattern)
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(path.Base(name), ".") }), err
}

func tableOf(name string) string {
	table, _, _ := strings.Cut(name, "/")
	return table
}

func isRaw(name string) bool { return slices.Contains(schema.RawTables, tableOf(name)) }

func isDerived(name string) bool { return slices.Contains(schema.DerivedTables, tableOf(name)) }
