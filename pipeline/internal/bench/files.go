package main

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/skillmend/skillmend/pipeline/internal/synth"
)

func appendTo(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 1<<20)
	return errors.Join(write(out), out.Flush(), file.Close())
}

// generate appends a generator's output to a file, and returns its counts.
func generate[Counts synth.Truth | synth.Totals](path string, write func(io.Writer) (Counts, error)) (counts Counts, err error) {
	err = appendTo(path, func(out io.Writer) error {
		counts, err = write(out)
		return err
	})
	return counts, err
}

// emptyDir makes a folder, in place of any that is there.
func emptyDir(path string) error {
	return errors.Join(os.RemoveAll(path), os.MkdirAll(path, 0o700))
}

// sumFiles adds up a number over a regular file, or over those of a tree.
func sumFiles(root string, number func(path string, size int64) (int64, error)) (sum int64, err error) {
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		n, err := number(path, info.Size())
		sum += n
		return err
	})
	return sum, err
}

// sizeOf returns the bytes in a file or a tree.
func sizeOf(root string) (int64, error) {
	return sumFiles(root, func(_ string, size int64) (int64, error) { return size, nil })
}
