package lake

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/skillmend/skillmend/pipeline/internal/disk"
)

// The inventory is a digest of the names of the lake's files after the last commit.

func (w *Writer) inventoryFile() string { return filepath.Join(w.State(), "inventory") }

func (w *Writer) inventory() ([]byte, error) {
	digest := sha256.New()
	err := fs.WalkDir(os.DirFS(w.Lake()), ".", func(name string, _ fs.DirEntry, err error) error {
		if filepath.Ext(name) == ".parquet" {
			fmt.Fprintln(digest, name)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("list %s: %w", w.Lake(), err)
	}
	return fmt.Appendf(nil, "%x\n", digest.Sum(nil)), nil
}

func (w *Writer) saveInventory() error {
	inventory, err := w.inventory()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(w.State(), DirMode); err != nil {
		return err
	}
	return w.save(w.inventoryFile(), inventory)
}

// checkInventory drops the state when someone has added or removed files, since its keys and offsets would then
// let duplicates in or keep lost rows out.
func (w *Writer) checkInventory() error {
	if !exists(w.State()) {
		return nil
	}
	inventory, err := w.inventory()
	if err != nil {
		return err
	}
	if saved, err := os.ReadFile(w.inventoryFile()); err == nil && bytes.Equal(saved, inventory) {
		return nil
	}
	if err := disk.Rename(w.State(), filepath.Join(w.staging(), "state")); err != nil {
		return err
	}
	return w.clearStaging()
}
