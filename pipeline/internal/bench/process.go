package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// cost is what a process took. Times are in seconds.
type cost struct {
	wall, cpu float64
	// peak is the most resident memory, in MiB.
	peak float64
}

func (c cost) String() string {
	return fmt.Sprintf("%.2f s (%.2f s of CPU, %.0f MiB)", c.wall, c.cpu, c.peak)
}

func (c cost) plus(other cost) cost {
	return cost{c.wall + other.wall, c.cpu + other.cpu, max(c.peak, other.peak)}
}

// measure runs a program in dir, and returns its output too.
func (b *bench) measure(dir string, env []string, program string, args ...string) (cost, []byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(b.ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), &stderr
	start := time.Now()
	out, err := cmd.Output()
	wall := time.Since(start)
	if err != nil {
		return cost{}, nil, fmt.Errorf("%s: %w\n%s", filepath.Base(program), err, &stderr)
	}
	peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / (1 << 10)
	if runtime.GOOS == "darwin" {
		peak /= 1 << 10 // It counts bytes there, and KiB elsewhere.
	}
	return cost{wall.Seconds(), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), peak}, out, nil
}

// medians runs the trials in turn, over and over, so that a slow spell of the machine hits them alike.
// For each it returns the run of median time, with the highest peak of all its runs.
func (b *bench) medians(trials ...func() (cost, error)) ([]cost, error) {
	runs := make([][]cost, len(trials))
	for range b.repeats {
		for i, trial := range trials {
			syscall.Sync() // One trial's unwritten pages are not the next one's cost.
			c, err := trial()
			if err != nil {
				return nil, err
			}
			runs[i] = append(runs[i], c)
		}
	}
	medians := make([]cost, len(trials))
	for i, costs := range runs {
		slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
		medians[i] = costs[len(costs)/2]
		for _, c := range costs {
			medians[i].peak = max(medians[i].peak, c.peak)
		}
	}
	return medians, nil
}

func (b *bench) tool(name string) (string, error) {
	cmd := exec.CommandContext(b.ctx, filepath.Join(".ci", "tool"), name)
	cmd.Stderr = os.Stderr
	path, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("install %s: %w", name, err)
	}
	return strings.TrimSpace(string(path)), nil
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

// appendTo adds to a file in the scratch directory.
func (b *bench) appendTo(name string, write func(io.Writer) error) error {
	file, err := os.OpenFile(b.path(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 1<<20)
	return errors.Join(write(out), out.Flush(), file.Close())
}

// megabytes returns the size of a file or a tree in the scratch directory.
func (b *bench) megabytes(name string) (size float64, err error) {
	err = filepath.WalkDir(b.path(name), func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			size += float64(info.Size()) / 1e6
		}
		return err
	})
	return size, err
}
