// Package node holds what is set and measured on a node: the names and values of
// kernel settings (settings), the knobs that the tuner may change (searchspace),
// TuneD's and sysctl.d's files (tunedconf), noise from other work (noise),
// what a run itself uses (usage), and where pods' cgroups are (cgroup).
// Writing to the kernel is the agent's job, in pkg/tuning/agent.
//
// Its packages are pure, but for the last three, which read /proc and the cgroups.
// It may import pkg/api only.
package node
