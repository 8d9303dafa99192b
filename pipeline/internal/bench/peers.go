package main

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
)

var (
	//go:embed peer.sql
	duckdbScript string
	//go:embed peer_genai.sql
	flattenScript string
	//go:embed peer.py
	polarsScript string
	//go:embed peer_chdb.py
	chdbScript string
)

// peer is a script that reads spans.jsonl in its working directory, and writes each table there as a folder or a file of Parquet.
type peer struct {
	name string
	// program takes the script after -c.
	program, script string
}

func (p project) outputOf(other peer) string { return filepath.Join(p.dir, "peers", other.name) }

// runPeer fails unless the peer writes one table for each of the numbers of rows.
func (p project) runPeer(other peer, rows ...int) trial {
	want := slices.Sorted(slices.Values(rows))
	return func() (cost, error) {
		dir := p.outputOf(other)
		link := filepath.Join(dir, spanSource.file)
		if err := errors.Join(emptyDir(dir), os.Symlink(p.input(), link)); err != nil {
			return cost{}, err
		}
		c, _, err := p.b.measure(p.b.newProcess(dir, other.program, "-c", other.script))
		if err := errors.Join(err, os.Remove(link)); err != nil {
			return c, fmt.Errorf("%s: %w", other.name, err)
		}
		got, err := tableRows(dir)
		if err == nil && !slices.Equal(got, want) {
			err = fmt.Errorf("%s wrote tables of %v rows, not %v", other.name, got, want)
		}
		return c, err
	}
}

// tableRows returns the rows of each table in dir, smallest first.
func tableRows(dir string) ([]int, error) {
	tables, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var counts []int
	for _, table := range tables {
		rows, err := sumFiles(filepath.Join(dir, table.Name()), parquetRows)
		if err != nil {
			return nil, err
		}
		counts = append(counts, int(rows))
	}
	slices.Sort(counts)
	return counts, nil
}

func parquetRows(path string, size int64) (int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	table, err := parquet.OpenFile(file, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return 0, fmt.Errorf("read %s: %w", path, err)
	}
	return table.NumRows(), nil
}

// compress is the floor: it reads the input and compresses it on every core, and parses nothing.
// It fails unless the output expands to the input's size.
func (p project) compress() trial {
	return func() (cost, error) {
		output := filepath.Join(p.dir, "floor.zst")
		c, _, err := p.b.measure(p.b.newProcess(p.dir, "zstd", "-1", "-T0", "--quiet", p.input(), "-o", output))
		if err != nil {
			return c, err
		}
		want, inputErr := sizeOf(p.input())
		got, err := expandedSize(output)
		if err = errors.Join(inputErr, err, os.Remove(output)); err == nil && got != want {
			err = fmt.Errorf("zstd kept %d bytes, not %d", got, want)
		}
		return c, err
	}
}

func expandedSize(path string) (int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	text, err := zstd.NewReader(file)
	if err != nil {
		return 0, err
	}
	defer text.Close()
	return text.WriteTo(io.Discard)
}

func reportFloor(input string, floor, ingest cost) {
	report("`zstd -1 -T0` on "+input, fmt.Sprintf("%.2f s (%.2f s of CPU): ingest takes %.2f times as long", floor.wall, floor.cpu, ingest.wall/floor.wall))
}
