package stack

import (
	"fmt"
	"strings"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
)

// In serverBuilds, a server does some work for each request, and the client times one request. The build
// "cpu" counts further, and "memory" fills a large buffer. Both also pause, to be slower on any machine.
// They vary a little, because four pairs without any spread give no interval. The base's buffer is large
// enough for its peak not to be that of the runtime's start, which varies much.
const serverBuilds = `
builds: [base, cpu, memory]
repetitions: 4
reruns: 5
customMetrics: [{name: latency, regex: 'took (\d+) ms', unit: ms}]
workload:
  server: |
    containers:
    - name: api
      image: %[1]s
      imagePullPolicy: Never
      env: [{name: BUILD, value: {{ .build }}}]
      command: [nc, -ll, -p, "8080", -e, sh, -c]
      args:
      - |-
        steps=%[2]d buffer=16 pause=0.1
        [ $BUILD = cpu ] && steps=$((steps * 70)) pause=0.2$RANDOM
        [ $BUILD = memory ] && buffer=$((192 + RANDOM / 4096)) pause=0.5$RANDOM
        while [ $steps -gt 0 ]; do steps=$((steps - 1)); done
        dd if=/dev/zero of=/dev/null bs=${buffer}M count=1 2>/dev/null
        sleep $pause; echo answer
`

const timedRequest = `now() { cut -d' ' -f1 /proc/uptime | tr -d .; }; echo started; ` +
	`until from=$(now); nc $QUIETBENCH_SERVER 8080 -e grep -q answer; do sleep 0.1; done; ` +
	`echo took $(($(now) - from))0 ms`

// ServerBuilds is a Benchmark in which the server's build "cpu" burns more CPU than "base", and "memory" uses
// more memory. steps is how far the base counts for a request.
func (s T) ServerBuilds(name string, steps int) *v1alpha1.Benchmark {
	s.Helper()
	benchmark := s.Benchmark(name, fmt.Sprintf(serverBuilds, lab.Image, steps))
	benchmark.Spec.Workload.Template = Script(timedRequest)
	return benchmark
}

// MissingClues returns those that a finished Benchmark from ServerBuilds should have. A false clue fails the test.
func (s T) MissingClues(benchmark *v1alpha1.Benchmark) (missing []string) {
	s.Helper()
	table := s.Output("", "results", benchmark.Name)
	s.Logf("\n%s", table)
	for _, trial := range s.Trials(benchmark) {
		var amounts []string
		for _, metric := range trial.Status.Metrics {
			if metric.Labels["container"] == "api" {
				amounts = append(amounts, fmt.Sprintf("%s=%v", metric.Name, metric.Value))
			}
		}
		s.Logf("block %d, %s: %s", trial.Spec.Block, trial.Spec.Variant, strings.Join(amounts, " "))
	}
	for clue, wanted := range map[string]bool{
		"build=cpu: cpu_time{container=api,pod=server}":       true,
		"build=cpu: memory_peak{container=api,pod=server}":    false,
		"build=cpu: cpu_time{container=main,pod=main}":        false,
		"build=memory: memory_peak{container=api,pod=server}": true,
		"build=memory: memory_peak{container=main,pod=main}":  false,
	} {
		switch shown := strings.Contains(table, "clue for "+clue); {
		case shown && !wanted:
			s.Errorf("there is a false clue for %s", clue)
		case wanted && !shown:
			missing = append(missing, clue)
		}
	}
	return missing
}
