package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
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

func costOf(ended *os.ProcessState, wall time.Duration) cost {
	peak := float64(ended.SysUsage().(*syscall.Rusage).Maxrss) / (1 << 10)
	if runtime.GOOS == "darwin" {
		peak /= 1 << 10 // It counts bytes there, and KiB elsewhere.
	}
	return cost{wall.Seconds(), (ended.UserTime() + ended.SystemTime()).Seconds(), peak}
}

func (c cost) String() string {
	return fmt.Sprintf("%.2f s (%.2f s of CPU, %.0f MiB)", c.wall, c.cpu, c.peak)
}

func (c cost) plus(other cost) cost {
	return cost{c.wall + other.wall, c.cpu + other.cpu, max(c.peak, other.peak)}
}

// processError is a process that started, and then failed or ran out of time.
type processError struct {
	program string
	cost    cost
	cause   error
	stderr  string
}

func (e *processError) Error() string {
	return fmt.Sprintf("%s: %v\n%s", e.program, e.cause, e.stderr)
}

// process is a program that is to run under the time limit.
type process struct {
	*exec.Cmd
	ctx    context.Context
	cancel context.CancelFunc
	stderr bytes.Buffer
}

// newProcess passes on nothing of the environment but the PATH, so that no night finds a token, a log or an address to notify.
func (b *bench) newProcess(dir, program string, args ...string) *process {
	p := &process{}
	p.ctx, p.cancel = context.WithTimeoutCause(b.ctx, b.timeout, fmt.Errorf("stopped at the limit of %s", b.timeout))
	p.Cmd = exec.CommandContext(p.ctx, program, args...)
	p.Dir, p.Stderr = dir, &p.stderr
	p.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.dir, "TMPDIR=" + b.dir}
	return p
}

// outcome takes the time that counts and the error of a process that has ended.
func (b *bench) outcome(p *process, wall time.Duration, err error) (cost, error) {
	defer p.cancel()
	if b.ctx.Err() != nil || p.ProcessState == nil {
		return cost{}, cmp.Or(b.ctx.Err(), err)
	}
	c := costOf(p.ProcessState, wall)
	if err != nil {
		return c, &processError{filepath.Base(p.Path), c, cmp.Or(context.Cause(p.ctx), err), p.stderr.String()}
	}
	return c, nil
}

// measure runs a process, and returns its output too.
func (b *bench) measure(p *process) (cost, []byte, error) {
	start := time.Now()
	out, err := p.Output()
	c, err := b.outcome(p, time.Since(start), err)
	return c, out, err
}

// trial is one run of a measure.
type trial func() (cost, error)

// medians runs the trials in turn, over and over, so that a slow spell of the machine hits them alike.
// For each it returns the run of median time, with the highest peak of all its runs.
func medians(repeats int, trials ...trial) ([]cost, error) {
	runs := make([][]cost, len(trials))
	for range repeats {
		for i, try := range trials {
			syscall.Sync() // One trial's unwritten pages are not the next one's cost.
			c, err := try()
			if err != nil {
				return nil, err
			}
			runs[i] = append(runs[i], c)
		}
	}
	middle := make([]cost, len(trials))
	for i, costs := range runs {
		slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
		middle[i] = costs[len(costs)/2]
		for _, c := range costs {
			middle[i].peak = max(middle[i].peak, c.peak)
		}
	}
	return middle, nil
}

// median is medians for a single trial.
func median(repeats int, try trial) (cost, error) {
	costs, err := medians(repeats, try)
	if err != nil {
		return cost{}, err
	}
	return costs[0], nil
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
