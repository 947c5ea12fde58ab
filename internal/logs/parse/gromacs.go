package parse

import "strings"

var gromacsTool = &tool{
	name:      "gromacs",
	detect:    startsWith("starting mdrun '", "Core t (s)", ":-) GROMACS - gmx mdrun"),
	newParser: func() parser { return &gromacs{} },
}

var gromacsFailure = startsWith("Fatal error:", "Received the INT", "Received the TERM", "Received the second",
	"Received the remote", "Error in user input:", "Inconsistency in user input:")

type gromacs struct {
	noEnd
	// columns are the units above "Performance:". Old versions put others before ns/day.
	columns []string
}

func (p *gromacs) line(line string, out *output) {
	key, value := keyValue(line, ":")
	switch {
	case gromacsFailure(line), jobAborted(line):
		out.runFailed(line)
	case strings.HasPrefix(line, "starting mdrun '"), strings.HasPrefix(line, "Core t (s)"):
		out.running = true
	case strings.Contains(line, "(ns/day)"):
		p.columns = strings.Fields(line)
	case key == "Time":
		if cells := strings.Fields(value); len(cells) == 3 && out.running {
			out.add("time", number(cells[1]), seconds)
		}
	case key == "Performance":
		cells := strings.Fields(value)
		for i, c := range p.columns {
			if c == "(ns/day)" && len(cells) == len(p.columns) {
				out.headline("performance", number(cells[i]), "ns/day")
				out.complete()
			}
		}
	}
}
