// Package peers compares quietbench's answers with those of benchstat and hyperfine.
package peers
