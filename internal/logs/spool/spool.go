// Package spool copies containers' logs to disk from their start. The kubelet
// serves only its newest log file, so a long log that is read at the end has
// lost its beginning.
package spool

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/utils/clock"
)

// Source names the container whose log is copied.
type Source struct {
	Namespace, Pod, Container string
	UID                       types.UID
	// Started and Finished are the container's. Each is zero if it is not known.
	Started, Finished time.Time
}

// containerKey is the part of a Source that never changes.
type containerKey struct {
	pod  types.UID
	name string
}

// Spool keeps the logs of trials that are not yet cleaned up, by the trial's name.
type Spool struct {
	pods  corev1client.PodsGetter
	clock clock.PassiveClock
	space *space

	mu       sync.Mutex
	copies   map[types.NamespacedName]map[containerKey]*logCopy
	expected sets.Set[types.NamespacedName]
}

// New returns an empty Spool. Its files are temporary and unlinked, so a crash leaves none behind.
func New(pods corev1client.PodsGetter, clock clock.PassiveClock) *Spool {
	return &Spool{
		pods:     pods,
		clock:    clock,
		space:    &space{limit: MaxTotalBytes},
		copies:   map[types.NamespacedName]map[containerKey]*logCopy{},
		expected: sets.New[types.NamespacedName](),
	}
}

// Expect notes that none of the trial's containers has started, so that this process will see them do so.
func (s *Spool) Expect(trial types.NamespacedName) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.expected.Insert(trial)
}

// copyOf returns the copy of a container's log, and makes an empty one if there is none.
func (s *Spool) copyOf(trial types.NamespacedName, source Source, importance importance) (*logCopy, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := containerKey{pod: source.UID, name: source.Container}
	if existing := s.copies[trial][key]; existing != nil {
		return existing, nil
	}
	file, err := os.CreateTemp("", "quietbench-log-")
	if err != nil {
		return nil, fmt.Errorf("making a file for the log: %w", err)
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(fmt.Errorf("unlinking the log's file: %w", err), file.Close())
	}
	if s.copies[trial] == nil {
		s.copies[trial] = map[containerKey]*logCopy{}
	}
	s.copies[trial][key] = &logCopy{
		pods:       s.pods.Pods(source.Namespace),
		clock:      s.clock,
		source:     source,
		file:       file,
		space:      s.space,
		importance: importance,
		coverage:   coverage{expected: s.expected.Has(trial)},
	}
	return s.copies[trial][key], nil
}

// Follow copies a running container's log in the background, until Read or Forget. Calling it again does nothing.
func (s *Spool) Follow(ctx context.Context, trial types.NamespacedName, source Source) error {
	log, err := s.copyOf(trial, source, essential)
	if err != nil {
		return err
	}
	log.follow(context.WithoutCancel(ctx))
	return nil
}

// Read fetches what is left of the logs, and returns them one after another.
// Calls for one trial must not overlap.
func (s *Spool) Read(ctx context.Context, trial types.NamespacedName, sources []Source) (*Log, error) {
	var all Log
	for _, source := range sources {
		log, err := s.copyOf(trial, source, essential)
		if err != nil {
			return nil, err
		}
		if err := log.finish(ctx); err != nil {
			if log.failedAt.IsZero() {
				log.failedAt = s.clock.Now()
			}
			return nil, fmt.Errorf("reading the log of container %s in pod %s: %w", source.Container, source.Pod, err)
		}
		if !source.Started.IsZero() {
			log.source = source
		}
		all.parts = append(all.parts, log)
	}
	return &all, nil
}

// Pods returns the UID of each pod whose log is kept for the trial, by the pod's name. The pods may be gone.
func (s *Spool) Pods(trial types.NamespacedName) map[string]types.UID {
	s.mu.Lock()
	defer s.mu.Unlock()
	pods := map[string]types.UID{}
	for _, log := range s.copies[trial] {
		pods[log.source.Pod] = log.source.UID
	}
	return pods
}

// FailingFor returns how long ago Read first failed for the trial, or 0 if it has not.
func (s *Spool) FailingFor(trial types.NamespacedName) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	var longest time.Duration
	for _, log := range s.copies[trial] {
		if !log.failedAt.IsZero() {
			longest = max(longest, s.clock.Since(log.failedAt))
		}
	}
	return longest
}

// Forget stops copying a trial's logs, and frees their space.
func (s *Spool) Forget(trial types.NamespacedName) {
	s.mu.Lock()
	copies := s.copies[trial]
	delete(s.copies, trial)
	s.expected.Delete(trial)
	s.mu.Unlock()
	for _, log := range copies {
		log.stop()
		log.file.Close()
		s.space.release(log.taken)
	}
}

// Close forgets all trials.
func (s *Spool) Close() {
	s.mu.Lock()
	trials := slices.Collect(maps.Keys(s.copies))
	s.mu.Unlock()
	for _, trial := range trials {
		s.Forget(trial)
	}
}

// Log is the logs of a trial's containers, one after another. It is valid until the trial is forgotten.
type Log struct{ parts []*logCopy }

// CheckWhole returns an error unless each container's log is known to have all its lines.
func (l *Log) CheckWhole() error {
	for _, part := range l.parts {
		source := part.source
		if err := part.coverage.check(source.Started, source.Finished); err != nil {
			return fmt.Errorf("the log of container %s in pod %s may not be whole: %w", source.Container, source.Pod, err)
		}
	}
	return nil
}

// Reader returns a new reader at the start of the log.
func (l *Log) Reader() io.Reader {
	var readers []io.Reader
	for _, part := range l.parts {
		readers = append(readers, io.NewSectionReader(part.file, 0, part.size.Load()))
	}
	return io.MultiReader(readers...)
}

// Tail returns at most the last n bytes, as valid text.
func (l *Log) Tail(n int64) string {
	var tail []byte
	for _, part := range l.parts {
		size := part.size.Load()
		end, _ := io.ReadAll(io.NewSectionReader(part.file, max(0, size-n), min(size, n)))
		tail = append(tail, end...)
	}
	return strings.ToValidUTF8(string(tail[max(0, int64(len(tail))-n):]), "")
}
