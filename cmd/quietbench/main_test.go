package main

import (
	"errors"
	"testing"
)

func TestTheMostSevereExitCodeWins(t *testing.T) {
	broken := errors.New("broken")
	worse, unclear, detached := &exitError{exitWorse, broken}, &exitError{exitUnclear, broken}, &exitError{exitDetached, broken}
	for want, errs := range map[int][]error{
		exitUnclear:  {nil, unclear},
		1:            {unclear, broken},
		exitWorse:    {unclear, broken, worse, unclear},
		exitDetached: {worse, detached},
	} {
		if got := exitCode(errors.Join(errs...)); got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	}
}
