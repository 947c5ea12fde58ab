// Command tunebench scores a black-box tuner by the configuration it
// recommends after a fixed number of noisy runs. See README.md.
package main

import (
	"fmt"
	"os"
)

const usage = `usage:
  tunebench run [--problems DIR] [--trials 30,60] [--seeds N] [--jobs N] [flags] -- TUNER...
  tunebench list [--problems DIR]
  tunebench eval --problem FILE --state DIR --seed S --trials N   (called by the tuner)`

func main() {
	commands := map[string]func([]string) error{"run": runCommand, "list": listCommand, "eval": evalCommand}
	if len(os.Args) < 2 || commands[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, usage)
		os.Exit(2)
	}
	if err := commands[os.Args[1]](os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, "tunebench:", err)
		os.Exit(1)
	}
}
