package spool

import (
	"bytes"
	"cmp"
	"time"
)

// position is the last line copied: its timestamp, and how many lines had that timestamp.
type position struct {
	at    time.Time
	lines int
}

// lineFilter tells the new lines of a resumed stream from those that were copied before.
type lineFilter struct {
	// current is the last new line.
	current position
	// resume is the last line that was copied before. Its count goes down as the stream repeats lines.
	resume     position
	catchingUp bool
	// first is the timestamp of the stream's first line.
	first time.Time
	// overlapped is set once the stream has had a line that is no newer than resume.
	overlapped bool
}

func newLineFilter(copied position) *lineFilter {
	return &lineFilter{current: copied, resume: copied, catchingUp: !copied.at.IsZero()}
}

// next takes the start of a line. It returns that without the timestamp, and whether the line is new.
func (f *lineFilter) next(line []byte) (text []byte, isNew bool) {
	at, text := cutTimestamp(line)
	if at.IsZero() {
		at = f.current.at
	} else {
		f.first = cmp.Or(f.first, at)
		f.overlapped = f.overlapped || !at.After(f.resume.at)
	}
	// stdout and stderr can be out of order, so timestamps count only until the last copied line has been passed.
	if f.catchingUp && !at.After(f.resume.at) {
		if at.Equal(f.resume.at) {
			f.resume.lines--
		}
		f.catchingUp = f.resume.lines > 0
		return text, false
	}
	f.catchingUp = false
	if at.Equal(f.current.at) {
		f.current.lines++
	} else {
		f.current = position{at: at, lines: 1}
	}
	return text, true
}

// cutTimestamp splits a line into its timestamp and the rest. The timestamp is zero for a line without one.
func cutTimestamp(line []byte) (time.Time, []byte) {
	stamp, rest, _ := bytes.Cut(line, []byte(" "))
	at, err := time.Parse(time.RFC3339Nano, string(stamp))
	if err != nil {
		return time.Time{}, line
	}
	return at, rest
}
