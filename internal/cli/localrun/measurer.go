// Package localrun measures settings by running a local command.
package localrun

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// tailBytes are enough for the last line, however much came before.
	tailBytes = 4096
	// gracePeriod lets an interrupted command put its settings back.
	gracePeriod = 5 * time.Second
)

// ErrFailed marks a run that gave no number. Any other error means that no run can.
var ErrFailed = errors.New("failed")

// Measurer runs a command that reads settings as JSON and prints a number as its last line.
type Measurer struct {
	Args []string
	// Timeout is 0 for none.
	Timeout time.Duration
	Stderr  io.Writer
}

// Measure runs the command once.
func (m Measurer) Measure(ctx context.Context, settings v1alpha1.Settings) (float64, error) {
	input, err := json.Marshal(settings)
	if err != nil {
		return 0, err
	}
	limited := ctx
	if m.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, m.Timeout)
		defer cancel()
	}
	var output tail
	cmd := exec.CommandContext(limited, m.Args[0], m.Args[1:]...)
	cmd.Stdin = bytes.NewReader(append(input, '\n'))
	cmd.Stdout = &output
	cmd.Stderr = m.Stderr
	// A process group of its own lets a timeout reach the command's children. Without a timeout
	// it stays in ours, where it can ask for a password and gets the terminal's Ctrl-C.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: m.Timeout > 0}
	cmd.Cancel = func() error { return signal(cmd, syscall.SIGINT) }
	cmd.WaitDelay = gracePeriod
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	err = cmd.Wait()
	if limited.Err() != nil {
		// A process that ignored the interrupt would disturb the next run.
		_ = signal(cmd, syscall.SIGKILL)
	}
	switch {
	case ctx.Err() != nil:
		return 0, context.Cause(ctx)
	case err != nil && limited.Err() != nil:
		return 0, fmt.Errorf("%w: it took longer than %v", ErrFailed, m.Timeout)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return 0, fmt.Errorf("%w: %w", ErrFailed, err)
	}
	return lastLineAsNumber(string(output))
}

func lastLineAsNumber(output string) (float64, error) {
	text := strings.TrimSpace(output)
	line := strings.TrimSpace(text[strings.LastIndexAny(text, "\r\n")+1:])
	value, err := strconv.ParseFloat(line, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, fmt.Errorf("%w: the last line, %.80q, is not a number", ErrFailed, line)
	}
	return value, nil
}

func signal(cmd *exec.Cmd, signal syscall.Signal) error {
	if cmd.SysProcAttr.Setpgid {
		return syscall.Kill(-cmd.Process.Pid, signal)
	}
	return cmd.Process.Signal(signal)
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	*t = append(*t, data...)
	*t = (*t)[max(0, len(*t)-tailBytes):]
	return len(data), nil
}
