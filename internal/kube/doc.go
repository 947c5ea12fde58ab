// Package kube has the controller plumbing that the servers and the commands
// share: the scheme, the manager with its metrics and probes, webhooks, retries,
// and small helpers for reading and applying objects. It makes no decision about benchmarks.
//
// Of this module it may import only pkg/api.
package kube
