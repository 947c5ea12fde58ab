package localrun

import (
	"context"
	"errors"
	"io"
	"os"
	"testing"
	"time"
)

func TestChildrenEndWithTheCommand(t *testing.T) {
	for timeout, want := range map[time.Duration]error{500 * time.Millisecond: ErrFailed, time.Hour: context.Canceled} {
		// The child ignores interrupts, and holds this pipe open for as long as it lives.
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		ctx, interrupt := context.WithCancel(t.Context())
		if timeout == time.Hour {
			go func() {
				_, _ = reader.Read(make([]byte, 1))
				interrupt()
			}()
		}
		_, err = Measurer{Args: []string{"sh", "-c", "sleep 30 >/dev/null & echo >&2; wait"}, Timeout: timeout, Stderr: writer}.Measure(ctx, nil)
		if !errors.Is(err, want) {
			t.Errorf("with a timeout of %s: got %v, want %v", timeout, err, want)
		}
		err = errors.Join(writer.Close(), reader.SetReadDeadline(time.Now().Add(10*time.Second)))
		if _, alive := io.ReadAll(reader); err != nil || alive != nil {
			t.Errorf("with a timeout of %s the child lives on: %v", timeout, errors.Join(err, alive))
		}
		interrupt()
		reader.Close()
	}
}
