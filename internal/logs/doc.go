// Package logs holds the way from a pod's output to metrics: copying the log while
// the pod runs (spool), reading the numbers out of it (parse, with one file for each
// tool), and keeping it afterwards (archive).
//
// Package parse is pure. The folder may import pkg/api only.
package logs
