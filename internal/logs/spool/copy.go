package spool

import (
	"bufio"
	"bytes"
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
)

// MaxBytes bounds one container's log.
const MaxBytes = 2 << 30

// ErrTooLong means that a log is longer than MaxBytes.
var ErrTooLong = fmt.Errorf("it is longer than %d bytes", MaxBytes)

// logCopy is one container's log so far. A stream that breaks is taken up
// again by the kubelet's timestamps, which are not part of the copy.
type logCopy struct {
	pods   corev1client.PodInterface
	source Source
	file   *os.File
	// size counts the whole lines in file.
	size atomic.Int64
	position
	finished bool
	failedAt time.Time

	cancel  context.CancelFunc
	stopped chan struct{}
}

// position is the last line copied: its timestamp, and how many lines had that timestamp.
type position struct {
	at    time.Time
	lines int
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
		for !errors.Is(c.fetch(ctx, true), ErrTooLong) {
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

func (c *logCopy) finish(ctx context.Context) error {
	if c.finished {
		return nil
	}
	// A stream that is still catching up may be reading a file that has been rotated away.
	const quiet, patience = 20 * time.Millisecond, 30 * time.Second
	for started, before := time.Now(), int64(0); c.cancel != nil && before != c.size.Load() && time.Since(started) < patience; {
		before = c.size.Load()
		time.Sleep(quiet)
	}
	c.stop()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := c.fetch(ctx, false)
	if c.finished = err == nil; err != nil && c.failedAt.IsZero() {
		c.failedAt = time.Now()
	}
	return err
}

func (c *logCopy) fetch(ctx context.Context, follow bool) error {
	options := &corev1.PodLogOptions{Container: c.source.Container, Follow: follow, Timestamps: true}
	if !c.at.IsZero() {
		options.SinceTime = &metav1.Time{Time: c.at}
	}
	stream, err := c.pods.GetLogs(c.source.Pod, options).Stream(ctx)
	if err != nil {
		return err
	}
	defer stream.Close()
	return c.append(stream, !follow)
}

// append copies the lines that come after position. A last line without its
// newline is kept only if the stream is known to be whole.
func (c *logCopy) append(stream io.Reader, whole bool) error {
	in := bufio.NewReaderSize(stream, 64<<10)
	var batch []byte
	written := c.size.Load()
	resume, catchingUp := c.position, !c.at.IsZero()
	current, startOfLine, skipping := c.position, true, false
	for {
		piece, err := in.ReadSlice('\n')
		if startOfLine && len(piece) > 0 {
			var at time.Time
			at, piece = cutTimestamp(piece, current.at)
			// stdout and stderr can be out of order, so timestamps count only until the last line has been passed.
			skipping = catchingUp && !at.After(resume.at)
			if skipping && at.Equal(resume.at) {
				resume.lines--
			}
			catchingUp = skipping && resume.lines > 0
			if !skipping && at.Equal(current.at) {
				current.lines++
			} else if !skipping {
				current = position{at, 1}
			}
		}
		if !skipping {
			batch = append(batch, piece...)
		}
		ended := errors.Is(err, io.EOF)
		if ended && whole && !skipping && (len(piece) > 0 || !startOfLine) {
			batch = append(batch, '\n')
		}
		startOfLine = err == nil || (ended && (whole || (startOfLine && len(piece) == 0)))
		if err != nil || in.Buffered() == 0 || len(batch) >= in.Size() {
			if written+int64(len(batch)) > MaxBytes {
				return ErrTooLong
			}
			if _, err := c.file.WriteAt(batch, written); err != nil {
				return err
			}
			if written, batch = written+int64(len(batch)), batch[:0]; startOfLine {
				c.size.Store(written)
				c.position = current
			}
		}
		if ended {
			return nil
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

// cutTimestamp gives a line without one the timestamp of the line before.
func cutTimestamp(line []byte, previous time.Time) (time.Time, []byte) {
	stamp, rest, _ := bytes.Cut(line, []byte(" "))
	at, err := time.Parse(time.RFC3339Nano, string(stamp))
	if err != nil {
		return previous, line
	}
	return at, rest
}
