package spool

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/types"
)

// importance says what a trial would lose with a log.
type importance int

const (
	// essential logs hold a result, and must be whole.
	essential importance = iota
	// extra logs are only for people to read. They get no more than half of the spool, and little time.
	extra
)

const (
	// extraTimeout bounds the fetching of what is left of a trial's extra logs, and extraPatience the wait for a stream.
	extraTimeout  = 5 * time.Second
	extraPatience = 200 * time.Millisecond
	// parallelReads is how many extra logs are finished at a time.
	parallelReads = 32
)

// patience is how long a followed stream may take to catch up. A sidecar's may never pause.
func (i importance) patience() time.Duration {
	if i == extra {
		return extraPatience
	}
	return finishTimeout
}

// FollowExtra is Follow for a log that holds no result. Its container may have ended.
func (s *Spool) FollowExtra(ctx context.Context, trial types.NamespacedName, source Source) error {
	log, err := s.copyOf(trial, source, extra)
	if err != nil {
		return err
	}
	log.hasEnded.Store(!source.Finished.IsZero())
	log.follow(context.WithoutCancel(ctx))
	return nil
}

// ReadExtra is Read for logs that hold no result. It tries each once, and then makes do with what has been copied.
func (s *Spool) ReadExtra(ctx context.Context, trial types.NamespacedName, sources []Source) (*Log, error) {
	var all Log
	for _, source := range sources {
		log, err := s.copyOf(trial, source, extra)
		if err != nil {
			return nil, err
		}
		all.parts = append(all.parts, log)
	}
	ctx, cancel := context.WithTimeout(ctx, extraTimeout)
	defer cancel()
	var finishing errgroup.Group
	finishing.SetLimit(parallelReads)
	for i, log := range all.parts {
		finishing.Go(func() error {
			log.seal(ctx, sources[i])
			return nil
		})
	}
	return &all, finishing.Wait()
}

// seal finishes an extra log, with or without its end. After the first call, the copy does not change.
func (c *logCopy) seal(ctx context.Context, latest Source) {
	if c.finished {
		return
	}
	c.cutShort = c.finish(ctx)
	c.finished = true
	c.source.Finished = latest.Finished
}

// Sources lists the logs that are kept for the trial. Their pods may be gone.
func (s *Spool) Sources(trial types.NamespacedName) []Source {
	s.mu.Lock()
	defer s.mu.Unlock()
	var sources []Source
	for _, log := range s.copies[trial] {
		sources = append(sources, log.source)
	}
	return sources
}

// TitledReader is Reader, with a line before each log that names its container and says what may be missing.
func (l *Log) TitledReader() io.Reader {
	var readers []io.Reader
	for _, part := range l.parts {
		title := fmt.Sprintf("==> %s/%s%s <==\n", part.source.Pod, part.source.Container, part.describeGaps())
		readers = append(readers, strings.NewReader(title), io.NewSectionReader(part.file, 0, part.size.Load()))
	}
	return io.MultiReader(readers...)
}

// describeGaps is empty for a log that is known to be whole.
func (c *logCopy) describeGaps() string {
	switch {
	case errors.Is(c.cutShort, ErrFull):
		return " (not kept: the planner's log spool was more than half full)"
	case c.cutShort != nil:
		return fmt.Sprintf(" (its end may be missing: %.200q)", c.cutShort.Error())
	}
	if err := c.coverage.check(c.source.Started, c.source.Finished); err != nil {
		return fmt.Sprintf(" (may not be whole: %v)", err)
	}
	return ""
}
