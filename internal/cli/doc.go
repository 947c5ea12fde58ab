// Package cli holds what only the terminal needs: reading users' files (manifest,
// bundle, cpe, tunedfiles), talking to a cluster as the user (cluster), previewing
// a plan (preview), following a Benchmark (progress), reading archived logs again
// (reparse), and running local commands (localrun). Flags and printing stay in cmd/quietbench.
//
// It may import every other folder but admin. Only cmd and admin may import it.
package cli
