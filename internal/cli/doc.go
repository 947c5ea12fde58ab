// Package cli holds what only the terminal needs: reading users' files (manifest,
// bundle, cpe, tunedfiles), talking to a cluster as the user (cluster), previewing
// a plan (preview), running it as the flags ask (override, launch, outfile), showing
// how far it has come (progress), reading archived logs again
// (reparse), running local commands (localrun), and judging their tuning (tuneadvice).
// Flags and printing stay in cmd/quietbench.
//
// It may import every other folder but admin. Only cmd and admin may import it.
package cli
