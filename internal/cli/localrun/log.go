package localrun

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// maxLogBytes is the limit of a container's log too.
	maxLogBytes = 2 << 30
	// drainTimeout ends the wait for a daemon that has left the command's session and kept its output open.
	drainTimeout = 250 * time.Millisecond
)

var errLogTooLong = fmt.Errorf("the command printed more than %d GiB", maxLogBytes>>30)

// commandLog keeps a command's output in a file, to be parsed once nothing is being timed.
// The command writes to a pipe, because opening /dev/stdout would empty a file.
type commandLog struct {
	// input is the command's end of the pipe.
	input, pipe, file *os.File
	size              int64
	copying           errgroup.Group
}

// newCommandLog calls stop if it can take no more.
func newCommandLog(stop func(cause error)) (*commandLog, error) {
	file, err := os.CreateTemp("", "quietbench-log-")
	if err != nil {
		return nil, fmt.Errorf("making a file for the command's output: %w", err)
	}
	l := &commandLog{file: file}
	l.pipe, l.input, err = os.Pipe()
	if err := errors.Join(err, os.Remove(file.Name())); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	l.copying.Go(func() error { return l.copy(stop) })
	return l, nil
}

func (l *commandLog) copy(stop func(cause error)) (err error) {
	l.size, err = io.Copy(l.file, io.LimitReader(l.pipe, maxLogBytes+1))
	if l.size > maxLogBytes {
		stop(errLogTooLong)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = l.copyBuffered()
	}
	if err == nil {
		return nil
	}
	stop(err)
	return fmt.Errorf("keeping the command's output: %w", err)
}

// copyBuffered takes what is still in the pipe, in case the disk was too slow for the deadline.
func (l *commandLog) copyBuffered() error {
	const largestPipe = 1 << 20
	if err := l.pipe.SetReadDeadline(time.Now().Add(drainTimeout)); err != nil {
		return err
	}
	buffered := make([]byte, largestPipe)
	n, _ := l.pipe.Read(buffered) // An error means that there is nothing.
	n, err := l.file.Write(buffered[:n])
	l.size += int64(n)
	return err
}

// finish waits for the rest of the output of a command that has ended.
func (l *commandLog) finish() error {
	return errors.Join(l.input.Close(), l.pipe.SetReadDeadline(time.Now().Add(drainTimeout)), l.copying.Wait())
}

func (l *commandLog) reader() io.Reader { return io.NewSectionReader(l.file, 0, l.size) }

// tail returns at most the last n bytes, as valid text.
func (l *commandLog) tail(n int64) string {
	end, _ := io.ReadAll(io.NewSectionReader(l.file, max(0, l.size-n), n))
	return strings.ToValidUTF8(string(end), "")
}

// Close frees the file.
func (l *commandLog) Close() error {
	l.input.Close()
	l.pipe.Close()
	return l.file.Close()
}
