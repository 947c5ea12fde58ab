package parse

import (
	"regexp"
	"strings"
)

var cargoBenchTool = &tool{
	name:    "cargo-bench",
	aliases: []string{"cargo", "libtest"},
	detect: func(line string) bool {
		return strings.Contains(line, "/iter (+/- ") && cargoFigures.MatchString(line)
	},
	lookBack: []func(string) bool{
		isCargoTarget,
		func(line string) bool { return isLibtestStart(line) || libtestEnd(line) },
		startsWith("test "),
	},
	newParser: func() parser { return &cargoBench{} },
}

var (
	libtestEnd   = startsWith("test result: ")
	libtestStart = regexp.MustCompile(`^running \d+ tests?$`)
	libtestName  = regexp.MustCompile(`^test (.+?) +\.\.\.(?: |$)`)
	cargoFigures = regexp.MustCompile(`bench: +([\d,.]+) (\w+)/iter \(\+/- [\d,.]+\)(?: = (\d+) MB/s)?`)
	cargoTarget  = regexp.MustCompile(`[/\\]deps[/\\](\w+)-[0-9a-f]+`)
	cargoFailure = startsWith("error: bench failed", "error: could not compile", "error: process didn't exit",
		"test result: FAILED", "fatal runtime error: ")
)

func isLibtestStart(line string) bool {
	return strings.HasPrefix(line, "running ") && libtestStart.MatchString(line)
}

func isCargoTarget(line string) bool {
	return strings.HasPrefix(line, "Running ") && cargoTarget.MatchString(line)
}

func rustFailed(line string) bool {
	return cargoFailure(line) || strings.HasPrefix(line, "thread '") && strings.Contains(line, " panicked at")
}

// cargoBench reads libtest, the crate bencher, and Criterion's --output-format bencher.
type cargoBench struct {
	// target is the program that cargo is running.
	target string
	// name is printed before the benchmark runs, so what that prints comes between it and the figures.
	name string
}

func (p *cargoBench) line(line string, out *output) {
	switch {
	case rustFailed(line):
		out.runFailed(line)
	case isCargoTarget(line):
		p.target = cargoTarget.FindStringSubmatch(line)[1]
	case isLibtestStart(line):
		out.begin()
	case libtestEnd(line):
		p.name = ""
		out.complete()
	default:
		p.result(line, out)
	}
}

func (p *cargoBench) result(line string, out *output) {
	if m := libtestName.FindStringSubmatch(line); m != nil {
		p.name = m[1]
	}
	if strings.HasSuffix(line, "... ok") || strings.Contains(line, "... ignored") {
		p.name = ""
	}
	m := cargoFigures.FindStringSubmatch(line)
	if m == nil || p.name == "" {
		return
	}
	labels := []string{memberLabel, p.name, "target", p.target}
	out.addHeadline(rustCost(strings.ReplaceAll(m[1], ",", ""), m[2]), labels...)
	if m[3] != "" {
		out.addOther(ReadMetric("throughput", m[3], "MB/s"), labels...)
	}
	p.name = ""
}

func (p *cargoBench) end(out *output) {
	out.running = out.running || p.name != "" && len(out.headlines) > 0
	out.dropNeedlessLabels("target")
}
