package spool

import (
	"fmt"
	"sync"
)

// MaxTotalBytes bounds all the logs in a Spool together.
const MaxTotalBytes = 8 << 30

// ErrFull means that a log was dropped, because it would have taken the Spool past MaxTotalBytes.
var ErrFull = fmt.Errorf("the planner's log spool is full: it holds %d GiB for all trials together", MaxTotalBytes>>30)

// space counts the bytes in a Spool's files.
type space struct {
	limit int64

	mu   sync.Mutex
	used int64
}

// take reports whether there was room for so many more bytes.
func (s *space) take(bytes int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.used+bytes > s.limit {
		return false
	}
	s.used += bytes
	return true
}

func (s *space) release(bytes int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.used -= bytes
}

func (s *space) isHalfFull() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.used > s.limit/2
}

// IsNearlyFull reports whether more than three quarters of the Spool are used.
func (s *Spool) IsNearlyFull() bool {
	s.space.mu.Lock()
	defer s.space.mu.Unlock()
	return s.space.used > s.space.limit/4*3
}
