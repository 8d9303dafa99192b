// Package disk holds the steps by which a commit changes the file system, so that tests can stop a process before any one of them.
package disk

import (
	"errors"
	"os"
)

// BeforeStep is called before each step, maybe from several goroutines, and its error fails the step. Only tests replace it.
var BeforeStep = func(string) error { return nil }

func step(name string, do func() error) error {
	if err := BeforeStep(name); err != nil {
		return err
	}
	return do()
}

// Sync makes a file's content, or a directory's list of names, survive a power cut.
func Sync(path string) error {
	return step("sync "+path, func() error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		return errors.Join(file.Sync(), file.Close())
	})
}

// Rename moves a file or directory in one step.
func Rename(from, to string) error {
	return step("rename to "+to, func() error { return os.Rename(from, to) })
}

// Exchange swaps two directories in one step.
func Exchange(a, b string) error {
	return step("exchange "+b, func() error {
		if err := exchange(a, b); err != nil {
			return &os.LinkError{Op: "exchange", Old: a, New: b, Err: err}
		}
		return nil
	})
}

// Remove deletes a file or a tree, if it is there.
func Remove(path string) error {
	return step("remove "+path, func() error { return os.RemoveAll(path) })
}
