// Package upgrade tests that today's quietbench takes over what each release wrote.
//
// The test data is in test/releases/NAME/state. `make record-release` makes it, by
// running the release's own binary in a lab and killing it in the middle of a trial:
//
//	objects.yaml  the objects that were in the cluster
//	results/      what `results` and `compare` printed
//	archive/      the logs
//	machine/      the agent's journal, and the settings that it had changed
package upgrade
