//go:build !linux

package kernel

// tryInNewNamespaces takes the values as they are. Only Linux has namespaces.
func (f files) tryInNewNamespaces(wanted []entry) ([]entry, error) { return wanted, nil }
