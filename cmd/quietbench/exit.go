package main

import (
	"errors"
	"slices"
)

// The exit codes other than 0.
const (
	exitFailure = 1
	exitWorse   = 2
	exitUnclear = 3
	// exitDetached is what a shell reports for a command that Ctrl-C has ended.
	exitDetached = 130
)

var errInterrupted = errors.New("interrupted")

// exitError is an error with an exit code other than exitFailure.
type exitError struct {
	code int
	error
}

// exitCode returns the code of an error or, of joined errors, the most severe.
func exitCode(err error) int {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		mostSevere := slices.MaxFunc(joined.Unwrap(), func(a, b error) int { return severity(a) - severity(b) })
		return exitCode(mostSevere)
	}
	if exit, ok := errors.AsType[*exitError](err); ok {
		return exit.code
	}
	return exitFailure
}

func severity(err error) int {
	return slices.Index([]int{exitUnclear, exitFailure, exitWorse, exitDetached}, exitCode(err))
}
