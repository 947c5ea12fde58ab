// Package faults injects seeded faults into a running quietbench, on the real
// control plane, while a checker watches its seven promises.
package faults
