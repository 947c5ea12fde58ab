package parse

import "strings"

var coremarkTool = &tool{
	name: "coremark",
	detect: func(line string) bool {
		return strings.HasPrefix(line, "CoreMark Size") || strings.HasSuffix(line, " parameters for coremark.")
	},
	newParser: func() parser { return coremark{} },
}

type coremark struct{ noEnd }

func (coremark) line(line string, out *output) {
	switch key, value := keyValue(line, ":"); {
	case strings.Contains(line, "ERROR! "), key == "Errors detected":
		out.runFailed(line)
	case key == "CoreMark Size":
		out.begin()
	case key == "Iterations/Sec":
		out.headline("throughput", number(value), perSecond)
	case key == "Total time (secs)":
		out.add("time", number(value), seconds)
	case strings.HasPrefix(line, "Correct operation validated"), strings.HasPrefix(line, "Cannot validate operation"):
		out.complete()
	}
}
