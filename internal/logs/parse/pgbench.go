package parse

import "strings"

var pgbenchTool = &tool{
	name: "pgbench",
	detect: func(line string) bool {
		return pgbenchFailure(line) || strings.HasPrefix(line, "transaction type: ") || pgbenchBanner(line)
	},
	newParser: func() parser { return &pgbench{} },
}

var pgbenchFailure = startsWith("pgbench: error:", "pgbench: fatal:", "Run was aborted")

// pgbenchBanner does not accept the answer to --version.
func pgbenchBanner(line string) bool {
	rest, ok := strings.CutPrefix(line, "pgbench (")
	return ok && startsWithDigit(rest)
}

type pgbench struct {
	noEnd
	// shortfall counts transactions that were asked for and are not accounted for.
	shortfall float64
	// processed counts the transactions that succeeded.
	processed float64
}

func (p *pgbench) line(line string, out *output) {
	key, value := keyValue(strings.Replace(line, " = ", ":", 1), ":")
	switch {
	case pgbenchFailure(line), strings.HasPrefix(line, "client ") && strings.Contains(line, " aborted "):
		out.runFailed(line)
	case pgbenchBanner(line):
		out.begin()
	case key == "transaction type":
		out.running = true
	case key == "number of transactions actually processed":
		done, wanted := keyValue(value, "/")
		p.processed = number(done)
		if p.processed < number(wanted) {
			p.shortfall = number(wanted) - p.processed
		}
	case key == "number of failed transactions":
		failed := number(firstField(value))
		p.shortfall -= failed
		checkErrorShare(failed, p.processed+failed, "failed transactions", out)
		out.addCost("failed_transactions", failed)
	case key == "number of transactions skipped":
		p.shortfall -= number(firstField(value))
	case key == "latency average":
		out.add("latency_mean", number(firstField(value)), "ms")
	// Versions before 14 print a second rate, which counts the time to connect.
	case key == "tps" && strings.HasSuffix(value, ")") && !strings.Contains(value, "including connections"):
		if p.shortfall > 0 {
			out.runFailed("clients stopped before they had run all their transactions")
		}
		p.shortfall = 0
		out.headline("tps", number(firstField(value)), perSecond)
		out.complete()
	}
}
