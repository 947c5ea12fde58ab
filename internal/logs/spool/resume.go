package spool

import (
	"bytes"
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
}

func newLineFilter(copied position) *lineFilter {
	return &lineFilter{current: copied, resume: copied, catchingUp: !copied.at.IsZero()}
}

// next takes the start of a line. It returns that without the timestamp, and whether the line is new.
func (f *lineFilter) next(line []byte) (text []byte, isNew bool) {
	at, text := cutTimestamp(line, f.current.at)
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

// cutTimestamp splits a line into its timestamp and the rest. A line without one gets that of the previous line.
func cutTimestamp(line []byte, previous time.Time) (time.Time, []byte) {
	stamp, rest, _ := bytes.Cut(line, []byte(" "))
	at, err := time.Parse(time.RFC3339Nano, string(stamp))
	if err != nil {
		return previous, line
	}
	return at, rest
}
