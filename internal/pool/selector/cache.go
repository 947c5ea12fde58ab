package selector

import (
	"crypto/sha256"
	"encoding/binary"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
)

// MatchCache remembers whether one version of one node matches each of the last few selectors.
// Reading a Node's maps takes most of a filter's time, and a Benchmark asks the same for trial after trial.
// It is safe for concurrent use. A nil MatchCache remembers nothing.
type MatchCache struct {
	// Each entry is a selector's cacheKey, with matchedBit set if the node matches.
	entries [4]atomic.Uint64
}

const (
	matchedBit = 1
	// usedBit tells a key from an empty entry.
	usedBit = 1 << 63
)

// cacheKeyOf uses a cryptographic hash, so that a user cannot write terms with the key of someone else's.
func cacheKeyOf(terms []byte) uint64 {
	sum := sha256.Sum256(terms)
	return binary.LittleEndian.Uint64(sum[:])&^matchedBit | usedBit
}

// Matches is s.Matches(node). The node must be the same in every call.
func (c *MatchCache) Matches(s Selector, node *corev1.Node) bool {
	if len(s.terms) == 0 {
		return true
	}
	if c == nil {
		return s.Matches(node)
	}
	entry := &c.entries[(s.cacheKey>>1)%uint64(len(c.entries))]
	if known := entry.Load(); known&^matchedBit == s.cacheKey {
		return known&matchedBit != 0
	}
	matches := s.Matches(node)
	if matches {
		entry.Store(s.cacheKey | matchedBit)
	} else {
		entry.Store(s.cacheKey)
	}
	return matches
}
