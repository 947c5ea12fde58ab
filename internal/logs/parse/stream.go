package parse

import "strings"

var streamTool = &tool{
	name:      "stream",
	detect:    func(line string) bool { return strings.HasPrefix(line, "STREAM version") || streamHeader(line) },
	newParser: func() parser { return stream{} },
}

func streamHeader(line string) bool {
	return strings.HasPrefix(line, "Function ") && strings.Contains(line, "Rate") && strings.Contains(line, "MB/s")
}

type stream struct{ noEnd }

func (stream) line(line string, out *output) {
	switch key, value := keyValue(line, ":"); {
	case strings.HasPrefix(line, "Failed Validation"):
		out.runFailed(line)
	case strings.HasPrefix(line, "STREAM version"):
		out.begin()
	case streamHeader(line):
		out.running = true
	case strings.HasPrefix(line, "Solution Validates"):
		out.complete()
	case key == "Triad":
		out.headline("bandwidth", number(firstField(value)), "MB/s", "kernel", "triad")
	case key == "Copy", key == "Scale", key == "Add":
		out.add("bandwidth", number(firstField(value)), "MB/s", "kernel", strings.ToLower(key))
	}
}
