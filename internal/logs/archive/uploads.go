package archive

import (
	"context"
	"io"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
)

const (
	// maxParallelUploads bounds the connections and the buffers that a slow archive can take.
	maxParallelUploads = 16
	// retryInterval is the pause after a failed upload.
	retryInterval = 2 * time.Second
)

// PutFunc stores a log and returns its URL, as Put does.
type PutFunc func(ctx context.Context, key string, log io.Reader) (string, error)

// Uploads stores trials' logs in the background, so that no caller waits for the archive.
type Uploads struct {
	clock clock.PassiveClock
	put   PutFunc
	slots chan struct{}

	mu      sync.Mutex
	byTrial map[types.NamespacedName]*upload
}

// Progress says how far an upload has come.
type Progress struct {
	// URL is set once the log is stored.
	URL string
	// Err is that of the first attempt that failed. Later ones may differ only in a request's ID.
	Err error
	// Elapsed is the time since the upload was first asked for.
	Elapsed time.Duration
}

type upload struct {
	key     string
	started time.Time
	cancel  context.CancelFunc
	// progress is guarded by Uploads.mu.
	progress Progress
}

// NewUploads returns Uploads that call put.
func NewUploads(clock clock.PassiveClock, put PutFunc) *Uploads {
	return &Uploads{
		clock:   clock,
		put:     put,
		slots:   make(chan struct{}, maxParallelUploads),
		byTrial: map[types.NamespacedName]*upload{},
	}
}

// Ensure starts to upload a trial's log unless it has already, and returns at once. The upload
// is repeated, each time with a new reader from open, until it succeeds or is forgotten.
func (u *Uploads) Ensure(ctx context.Context, trial types.NamespacedName, key string, open func() io.Reader) Progress {
	u.mu.Lock()
	defer u.mu.Unlock()
	current := u.byTrial[trial]
	if current != nil && current.key != key {
		// It is that of a deleted Trial of the same name.
		current.cancel()
		current = nil
	}
	if current == nil {
		ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
		current = &upload{key: key, started: u.clock.Now(), cancel: cancel}
		u.byTrial[trial] = current
		go u.run(ctx, current, open)
	}
	current.progress.Elapsed = u.clock.Since(current.started)
	return current.progress
}

func (u *Uploads) run(ctx context.Context, current *upload, open func() io.Reader) {
	for {
		select {
		case u.slots <- struct{}{}:
		case <-ctx.Done():
			return
		}
		url, err := u.put(ctx, current.key, open())
		<-u.slots
		u.record(current, url, err)
		if err == nil {
			return
		}
		select {
		case <-time.After(retryInterval):
		case <-ctx.Done():
			return
		}
	}
}

func (u *Uploads) record(current *upload, url string, err error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if err == nil || current.progress.Err == nil {
		current.progress = Progress{URL: url, Err: err}
	}
}

// Forget ends a trial's upload, if it has one.
func (u *Uploads) Forget(trial types.NamespacedName) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if current := u.byTrial[trial]; current != nil {
		current.cancel()
		delete(u.byTrial, trial)
	}
}

// Close ends all uploads.
func (u *Uploads) Close() {
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, current := range u.byTrial {
		current.cancel()
	}
}
