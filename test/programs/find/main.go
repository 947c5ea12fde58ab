// Command find prints the path of each program named, fetching it if need be.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/quietbench/quietbench/test/programs"
)

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: find PROGRAM...")
		os.Exit(2)
	}
	for _, name := range os.Args[1:] {
		path, err := programs.Find(context.Background(), name)
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		fmt.Println(path)
	}
}
