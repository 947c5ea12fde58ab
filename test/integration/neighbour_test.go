package integration

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

// startNoisyNeighbour makes a simulated machine look busy without a pause, until stop is called.
//
// A goroutine that raised the CPU counter on a timer could miss a whole idle window, and the agent would
// rightly find that window quiet. So the counter's file is a named pipe, and each read of it gets a higher value.
func startNoisyNeighbour(s stack.T, agent *lab.Agent) (stop func()) {
	counter := &risingCounter{path: filepath.Join(agent.Dir, "sys/fs/cgroup/cpu.stat")}
	s.Must(counter.replaceFile(makePipe))
	ctx := s.Context()
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := counter.serve(ctx); err != nil && ctx.Err() == nil {
			s.Error(err)
		}
	})
	s.Cleanup(serving.Wait)
	return func() { counter.stopping.Store(true) }
}

// risingCounter is a cgroup's cpu.stat in which a minute of CPU time passes between any two reads.
type risingCounter struct {
	path     string
	used     time.Duration
	stopping atomic.Bool
}

// serve answers reads. After the first one since stopping was set, it leaves a plain file and returns.
func (c *risingCounter) serve(ctx context.Context) error {
	for last := false; !last; {
		pipe, err := c.awaitReader(ctx)
		if err != nil {
			return err
		}
		c.used += time.Minute
		content := fmt.Appendf(nil, "usage_usec %d\n", c.used.Microseconds())
		// The next read gets a file of its own, so that this one sees the end of the pipe.
		makeNext := makePipe
		last = c.stopping.Load()
		if last {
			makeNext = func(path string) error { return os.WriteFile(path, content, 0o600) }
		}
		replaceErr := c.replaceFile(makeNext)
		_, writeErr := pipe.Write(content)
		if err := errors.Join(replaceErr, writeErr, pipe.Close()); err != nil {
			return err
		}
	}
	return nil
}

// awaitReader opens the pipe for writing once it has a reader. It polls, since a blocked open cannot be cancelled.
func (c *risingCounter) awaitReader(ctx context.Context) (*os.File, error) {
	var pipe *os.File
	err := wait.PollUntilContextCancel(ctx, time.Millisecond, true, func(context.Context) (bool, error) {
		var err error
		pipe, err = os.OpenFile(c.path, os.O_WRONLY|syscall.O_NONBLOCK, 0)
		if errors.Is(err, syscall.ENXIO) {
			return false, nil
		}
		return true, err
	})
	return pipe, err
}

// replaceFile atomically puts the file that create makes in the counter's place.
func (c *risingCounter) replaceFile(create func(path string) error) error {
	next := c.path + ".next"
	if err := create(next); err != nil {
		return err
	}
	return os.Rename(next, c.path)
}

func makePipe(path string) error { return syscall.Mkfifo(path, 0o600) }
