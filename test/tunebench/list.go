package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
)

func listCommand(args []string) error {
	flags := flag.NewFlagSet("list", flag.ExitOnError)
	dir := flags.String("problems", problemsDir, "folder of problem files")
	if err := flags.Parse(args); err != nil {
		return err
	}
	problems, err := loadProblems(*dir)
	if err != nil {
		return err
	}
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "problem\tknobs\tmatter\tnoise\tbest change\tone optimum")
	for _, p := range problems {
		best := p.optimum()
		var changes []string
		for i, k := range p.Knobs {
			if best[i] != k.def {
				changes = append(changes, k.Name+"="+k.text(best[i]))
			}
		}
		fmt.Fprintf(w, "%s\t%d\t%d\t%.1f%%\t%+.1f%%\t%s\n", p.Name, len(p.Knobs), len(p.relevant()),
			100*p.Noise.Sigma, 100*(p.value(best)/p.Base-1), strings.Join(changes, " "))
	}
	return w.Flush()
}
