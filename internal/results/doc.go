// Package results turns the metrics of runs into answers: a summary of each
// variant, its comparison with the baseline, and the gate's decision. It holds
// the only pairing of runs. Its subpackages are the statistics (stats), the
// stopping rule (stopping), the formats that are read and written (format, report),
// the identity of a variant (variant), and numbers as text (humanize).
//
// Everything in this folder is pure: it has no client and no clock, and opens no file.
// It may import pkg/api and logs/parse.
package results
