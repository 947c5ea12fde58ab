package spool

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/utils/clock"
)

// MaxBytes bounds one container's log.
const MaxBytes = 2 << 30

// ErrTooLong means that a log is longer than MaxBytes.
var ErrTooLong = fmt.Errorf("the log is longer than %d bytes", MaxBytes)

const (
	// finishTimeout bounds each of the two steps of finishing a copy.
	finishTimeout = 30 * time.Second
	// settleInterval is how long a followed stream must add nothing to count as caught up.
	settleInterval = 20 * time.Millisecond
)

// logCopy is one container's log so far. A stream that breaks is resumed
// by the kubelet's timestamps, which are not part of the copy.
type logCopy struct {
	pods       corev1client.PodInterface
	clock      clock.PassiveClock
	source     Source
	file       *os.File
	space      *space
	importance importance
	// taken is this copy's part of space.
	taken int64
	// dropped is set once the log has found no room. It is not tried again, since it may be rotated meanwhile.
	dropped bool
	// size counts the whole lines in file.
	size     atomic.Int64
	position position
	coverage coverage
	finished bool
	// failedAt is when finishing first failed.
	failedAt time.Time
	// hasEnded is set once an extra log's container is known to have ended.
	hasEnded atomic.Bool
	// cutShort is why an extra log was finished without its end, or nil.
	cutShort error

	cancel  context.CancelFunc
	stopped chan struct{}
}

func (c *logCopy) follow(ctx context.Context) {
	if c.cancel != nil || c.finished {
		return
	}
	ctx, c.cancel = context.WithCancel(ctx)
	c.stopped = make(chan struct{})
	go func() {
		defer close(c.stopped)
		// A stream also ends when the kubelet restarts or rotates, so its end proves nothing.
		for {
			hadEnded := c.hasEnded.Load()
			err := c.fetch(ctx, true)
			if errors.Is(err, ErrTooLong) || c.dropped || hadEnded && err == nil {
				return
			}
			select {
			case <-time.After(time.Second):
			case <-ctx.Done():
				return
			}
		}
	}()
}

func (c *logCopy) stop() {
	if c.cancel != nil {
		c.cancel()
		<-c.stopped
	}
}

// finish stops following, and fetches the rest of the log.
func (c *logCopy) finish(ctx context.Context) error {
	if c.finished {
		return nil
	}
	if c.cancel != nil {
		c.awaitCaughtUp(c.importance.patience())
	}
	c.stop()
	ctx, cancel := context.WithTimeout(ctx, finishTimeout)
	defer cancel()
	if err := c.fetch(ctx, false); err != nil {
		return err
	}
	c.finished = true
	return nil
}

// awaitCaughtUp waits until the followed stream adds nothing more. A stream that
// is behind may be reading a file that has been rotated away, which no new request can reach.
func (c *logCopy) awaitCaughtUp(timeout time.Duration) {
	deadline := time.Now().Add(timeout)
	var size int64
	for size != c.size.Load() && time.Now().Before(deadline) {
		size = c.size.Load()
		time.Sleep(settleInterval)
	}
}

func (c *logCopy) fetch(ctx context.Context, follow bool) error {
	if c.dropped {
		return ErrFull
	}
	options := &corev1.PodLogOptions{Container: c.source.Container, Follow: follow, Timestamps: true}
	if !c.position.at.IsZero() {
		options.SinceTime = &metav1.Time{Time: c.position.at}
	}
	stream, err := c.pods.GetLogs(c.source.Pod, options).Stream(ctx)
	if err != nil {
		return err
	}
	defer stream.Close()
	before := c.position
	lines := newLineFilter(before)
	opened := c.clock.Now()
	err = c.append(stream, lines, !follow)
	c.coverage.add(request{
		opened:        opened,
		closed:        c.clock.Now(),
		resumed:       !before.at.IsZero(),
		overlapped:    lines.overlapped,
		added:         c.position != before,
		firstLine:     lines.first,
		followedToEnd: follow && err == nil,
	})
	return err
}

// append copies the lines that come after position. A last line without its
// newline is kept only if the stream is known to be whole.
func (c *logCopy) append(stream io.Reader, lines *lineFilter, whole bool) error {
	in := bufio.NewReaderSize(stream, 64<<10)
	written := c.size.Load()
	var batch []byte
	startOfLine := true
	isNew := true
	for {
		// A line that is longer than the buffer comes in several pieces.
		piece, readErr := in.ReadSlice('\n')
		if startOfLine && len(piece) > 0 {
			piece, isNew = lines.next(piece)
			if lines.first.IsZero() {
				// The kubelet reports some errors in the body of a successful response.
				return fmt.Errorf("the kubelet sent no log, but %.200q", piece)
			}
		}
		ended := errors.Is(readErr, io.EOF)
		lacksNewline := readErr != nil && (len(piece) > 0 || !startOfLine)
		if isNew {
			batch = append(batch, piece...)
			if ended && whole && lacksNewline {
				batch = append(batch, '\n')
			}
		}
		startOfLine = readErr == nil || ended && (whole || !lacksNewline)

		mustFlush := readErr != nil || in.Buffered() == 0 || len(batch) >= in.Size()
		if mustFlush {
			if err := c.writeAt(batch, written); err != nil {
				return err
			}
			written += int64(len(batch))
			batch = batch[:0]
			if startOfLine {
				c.size.Store(written)
				c.position = lines.current
			}
		}
		if ended {
			return nil
		}
		if readErr != nil && !errors.Is(readErr, bufio.ErrBufferFull) {
			return readErr
		}
	}
}

func (c *logCopy) writeAt(data []byte, offset int64) error {
	end := offset + int64(len(data))
	if end > MaxBytes {
		return ErrTooLong
	}
	growth := max(0, end-c.taken)
	mustGiveWay := c.importance == extra && growth > 0 && c.space.isHalfFull()
	if mustGiveWay || !c.space.take(growth) {
		return errors.Join(ErrFull, c.drop())
	}
	c.taken += growth
	_, err := c.file.WriteAt(data, offset)
	return err
}

// drop empties the copy, so that the other logs can use its space.
func (c *logCopy) drop() error {
	c.dropped = true
	c.size.Store(0)
	if err := c.file.Truncate(0); err != nil {
		return err
	}
	c.space.release(c.taken)
	c.taken = 0
	return nil
}
