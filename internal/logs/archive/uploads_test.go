package archive

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
)

func someLog() io.Reader { return strings.NewReader("text") }

func TestAHungArchiveBlocksNoCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var running atomic.Int32
		uploads := NewUploads(clock.RealClock{}, func(ctx context.Context, _ string, _ io.Reader) (string, error) {
			running.Add(1)
			defer running.Add(-1)
			<-ctx.Done()
			return "", ctx.Err()
		})
		for i := range 100 {
			uploads.Ensure(t.Context(), types.NamespacedName{Name: strings.Repeat("t", i)}, "key", someLog)
		}
		time.Sleep(time.Minute)
		got := uploads.Ensure(t.Context(), types.NamespacedName{}, "key", someLog)
		if got != (Progress{Elapsed: time.Minute}) || running.Load() != maxParallelUploads {
			t.Errorf("got %+v, with %d uploads at once", got, running.Load())
		}
		// The test fails if a goroutine is left.
		uploads.Close()
	})
}

func TestAnUploadIsRepeatedFromTheStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first := errors.New("first")
		answers := []error{first, errors.New("second"), nil, nil}
		uploads := NewUploads(clock.RealClock{}, func(_ context.Context, key string, log io.Reader) (string, error) {
			text, _ := io.ReadAll(log)
			err := answers[0]
			answers = answers[1:]
			if err != nil {
				return "", err
			}
			return key + " " + string(text), nil
		})
		defer uploads.Close()
		after := func(pause time.Duration, key string) Progress {
			uploads.Ensure(t.Context(), types.NamespacedName{}, key, someLog)
			time.Sleep(pause)
			synctest.Wait()
			return uploads.Ensure(t.Context(), types.NamespacedName{}, key, someLog)
		}
		if got := after(retryInterval, "old"); !errors.Is(got.Err, first) {
			t.Errorf("after two failures: %+v", got)
		}
		if got := after(retryInterval, "old"); got.URL != "old text" || got.Err != nil {
			t.Errorf("after the third attempt: %+v", got)
		}
		if got := after(0, "new"); got.URL != "new text" {
			t.Errorf("for a new Trial of the same name: %+v", got)
		}
	})
}
