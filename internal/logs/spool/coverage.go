package spool

import (
	"errors"
	"fmt"
	"time"
)

// The kubelet does not say whether it has rotated a log. It does so only once a log is large, 10 MiB
// by default, so a log is taken to have its beginning if very little time went by unobserved.
const (
	// maxFirstLineDelay is how soon after the container's start a line counts as the first.
	// A pod's status has whole seconds, which takes up to one of these.
	maxFirstLineDelay = 2 * time.Second
	// maxRequestDelay is how long the first request may take to follow a container's start. It allows
	// for a late status, and for the difference between the node's clock and this one.
	maxRequestDelay = 15 * time.Second
)

var errRotated = errors.New("the kubelet rotated it while it was not being read")

// request is what one request for a log has shown.
type request struct {
	opened, closed time.Time
	// resumed is set if lines had been copied before.
	resumed bool
	// overlapped is set if some of those came again, which shows that the kubelet still serves the same file.
	overlapped bool
	// added is set if there were new lines.
	added     bool
	firstLine time.Time
	// followedToEnd is set if the request followed the log until the kubelet ended it.
	followedToEnd bool
}

// coverage sums up the requests for one log, to tell whether they can have missed lines.
type coverage struct {
	// expected is set if this process saw the trial before the container started, and has asked without a pause since.
	expected                bool
	firstOpened, lastClosed time.Time
	firstLine               time.Time
	// followedUntil is when the kubelet last ended a request that had missed nothing.
	followedUntil time.Time
	// skipped is set once new lines have come from a file that does not have the earlier ones.
	skipped bool
	// emptied is set if the last request found a new file with nothing in it.
	emptied bool
}

func (c *coverage) add(r request) {
	if c.firstOpened.IsZero() {
		c.firstOpened = r.opened
	} else if !r.resumed && r.opened.Sub(c.lastClosed) > maxRequestDelay {
		c.expected = false
	}
	c.lastClosed = r.closed
	if !r.resumed && r.added {
		c.firstLine = r.firstLine
	}
	continuous := !r.resumed || r.overlapped
	c.skipped = c.skipped || !continuous && r.added
	c.emptied = !continuous
	if continuous && r.followedToEnd {
		c.followedUntil = r.closed
	}
}

// check returns an error if lines may be missing. finished is zero for a container that still runs.
func (c *coverage) check(started, finished time.Time) error {
	followedToFinish := !finished.IsZero() && !c.followedUntil.Before(finished)
	if c.skipped || c.emptied && !followedToFinish {
		return errRotated
	}
	isWithin := func(limit time.Duration, at time.Time) bool { return !at.IsZero() && at.Sub(started) <= limit }
	startsAtOnce := isWithin(maxFirstLineDelay, c.firstLine) || isWithin(maxFirstLineDelay, finished)
	askedAtOnce := isWithin(maxRequestDelay, c.firstOpened) || isWithin(maxRequestDelay, finished)
	if startsAtOnce || c.expected && askedAtOnce {
		return nil
	}
	return fmt.Errorf("it was not read from the container's start at %s, as after a restart of the planner, "+
		"and the kubelet may have rotated it since", started.UTC().Format(time.RFC3339))
}
