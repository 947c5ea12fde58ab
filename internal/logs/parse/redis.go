package parse

import (
	"encoding/csv"
	"regexp"
	"strings"
)

var redisTool = &tool{
	name:      "redis-benchmark",
	aliases:   []string{"redis", "valkey-benchmark"},
	detect:    isRedisLine,
	newParser: func() parser { return &redis{} },
}

var (
	redisProgress = contains(": rps=")
	redisFailure  = startsWith("Error from server", "Error: ", "Could not connect to ", "All clients disconnected")
	redisTitle    = regexp.MustCompile(`^====== ([A-Z][A-Z_\d]+(?: \(.*\))?) ======$`)
	redisQuiet    = regexp.MustCompile(`^(.+): ([\d.]+) requests per second(?:, p50=([\d.]+) msec)?$`)
	redisRate     = regexp.MustCompile(`^(?:throughput summary: )?([\d.]+) requests per second$`)
)

func isRedisLine(line string) bool {
	isCSVHeader := strings.HasPrefix(line, `"test","rps"`)
	isTitle := strings.HasPrefix(line, "====== ") && redisTitle.MatchString(line)
	isQuietResult := strings.Contains(line, " requests per second") && redisQuiet.MatchString(line)
	return redisProgress(line) || isCSVHeader || isTitle || isQuietResult
}

type redis struct {
	noEnd
	test string
	// columns name the latencies of the next row, or of all rows of a CSV.
	columns []string
	// latenciesDue is set by the heading of the latencies. Valkey has a table of rates with the same columns.
	latenciesDue bool
}

func (p *redis) line(line string, out *output) {
	switch {
	case redisFailure(line):
		out.runFailed(line)
	case redisProgress(line):
		out.running = true
	case strings.HasPrefix(line, "====== ") && strings.HasSuffix(line, " ======"):
		p.test = strings.Trim(line, "= ")
		out.running = true
	case strings.HasPrefix(line, "latency summary"):
		p.latenciesDue = true
	case p.latenciesDue && strings.HasPrefix(line, "avg "):
		p.latenciesDue = false
		p.columns = strings.Fields(line)
	case startsWithDigit(line) && len(strings.Fields(line)) == len(p.columns):
		p.latencies(strings.Fields(line), out)
		p.columns = nil
	case line[0] == '"':
		p.csvRow(line, out)
	case strings.Contains(line, " requests per second"):
		if m := redisRate.FindStringSubmatch(line); m != nil {
			p.rate(m[1], out)
		} else if m := redisQuiet.FindStringSubmatch(line); m != nil {
			p.test = m[1]
			p.rate(m[2], out)
			if m[3] != "" {
				out.add("latency_p50", number(m[3]), "ms", "test", p.test)
			}
		}
	}
}

func (p *redis) rate(text string, out *output) {
	out.headline("throughput", number(text), perSecond, "test", p.test)
	out.complete()
}

func (p *redis) latencies(cells []string, out *output) {
	if len(cells) != len(p.columns) {
		out.fail("the run was cut off in its table of latencies")
		return
	}
	for i, c := range p.columns {
		name := strings.Replace(strings.TrimSuffix(c, "_latency_ms"), "avg", "mean", 1)
		out.add("latency_"+name, number(cells[i]), "ms", "test", p.test)
	}
}

func (p *redis) csvRow(line string, out *output) {
	cells, err := csv.NewReader(strings.NewReader(line)).Read()
	switch {
	case err != nil || len(cells) < 2:
	case cells[1] == "rps":
		p.columns = cells[2:]
	default:
		p.test = cells[0]
		p.rate(cells[1], out)
		p.latencies(cells[2:], out)
	}
}
