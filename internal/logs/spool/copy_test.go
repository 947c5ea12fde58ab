package spool

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
)

// The stream breaks after each possible byte, and the kubelet then sends the same second again.
func TestABrokenStreamLosesAndRepeatsNothing(t *testing.T) {
	long := strings.Repeat("x", 70_000)
	stamped := "2026-01-01T00:00:00.1Z one\n2026-01-01T00:00:00.3Z two\n2026-01-01T00:00:00.3Z two\n" +
		"2026-01-01T00:00:00.4Z " + long + "\n2026-01-01T00:00:00.5Z no newline"
	want := "one\ntwo\ntwo\n" + long + "\nno newline\n"
	for cut := range len(stamped) {
		if cut > 120 && cut < len(stamped)-60 && cut%9973 != 0 {
			continue
		}
		file, err := os.Create(filepath.Join(t.TempDir(), "log"))
		if err != nil {
			t.Fatal(err)
		}
		c := &logCopy{file: file, space: &space{limit: MaxTotalBytes}}
		broken := io.MultiReader(strings.NewReader(stamped[:cut]), iotest.ErrReader(errors.New("reset")))
		if c.append(broken, newLineFilter(c.position), false) == nil {
			t.Fatal("the break was not reported")
		}
		err = c.append(strings.NewReader(stamped), newLineFilter(c.position), true)
		log := &Log{parts: []*logCopy{c}}
		if got, _ := io.ReadAll(log.Reader()); err != nil || string(got) != want || log.Tail(5) != "line\n" {
			t.Fatalf("cut at %d: got %.60q, %d bytes (%v)", cut, got, len(got), err)
		}
		file.Close()
	}
}
