package parse_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/quietbench/quietbench/internal/logs/parse"
)

func vegetaText(requests int, duration, slowest string) string {
	const report = "Requests [total, rate, throughput] %[1]d, 10.00, %[1]d\n" +
		"Duration [total, attack, wait] %[2]s, 0s, 0s\n" +
		"Latencies [min, max] 1ms, %[3]s\nStatus Codes [code:count] 200:%[1]d\nError Set:\n"
	return fmt.Sprintf(report, requests, duration, slowest)
}

func TestWhichResultsAreRuns(t *testing.T) {
	const hey = "Slowest: 0.1000 secs\nRequests/sec: 1\nStatus code distribution:\n[200] 5 responses\n"
	const oha = "Slowest: 0.1000 secs\nRequests/sec: 2\nSize/sec: 1 B\nStatus code distribution:\n[200] 5 responses\n"
	const iperf2 = "Client connecting to a, TCP port 5001\n[  3]  0.0-10.0 sec  1.25 Bytes  1 bits/sec\n"
	const iperf3 = "Connecting to host a, port 5201\n[  5]  0.00-10.00 sec  2.50 Bytes  2 bits/sec  receiver\n"
	for name, tc := range map[string]struct {
		parser, log string
		want        []float64
	}{
		"running totals":   {log: vegetaText(10, "1s", "5ms") + vegetaText(20, "2s", "6ms"), want: []float64{20}},
		"two attacks":      {log: vegetaText(10, "1s", "5ms") + vegetaText(20, "1s", "6ms"), want: []float64{10, 20}},
		"hey and oha":      {log: hey + oha + hey, want: []float64{1, 1, 2}},
		"iperf 2 and 3":    {log: iperf2 + iperf3 + iperf2, want: []float64{1, 1, 2}},
		"netperf -P 0":     {parser: "netperf", log: "100 100 1 1 5.00 7.50\n100 100\n", want: []float64{7.5}},
		"netperf -P 0, -k": {parser: "netperf", log: "THROUGHPUT=3.00\nTHROUGHPUT_UNITS=Trans/s\n", want: []float64{3}},
	} {
		_, metrics, err := parseText(tc.log, parse.Options{Parser: tc.parser})
		var got []float64
		for _, m := range metrics {
			if m.Name == "throughput" {
				got = append(got, m.Value)
			}
		}
		if err != nil || !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %v and error %v, want %v", name, got, err, tc.want)
		}
	}
}

func TestDifferentTestsInOneLogAreNoRepeats(t *testing.T) {
	const wrk = "Running 1s test @ http://app/%s\n1 threads and %d connections\n" +
		"10 requests in 1s\nRequests/sec: 10.00\nTransfer/sec: 1.00KB\n"
	const ab = "Document Path:          /%s\nConcurrency Level:      %d\nComplete requests: 10\n" +
		"Requests per second: 10.00 [#/sec] (mean)\nTransfer rate: 1.00 [Kbytes/sec] received\n"
	const fio = "Starting 1 process\n%s%d: (groupid=0, jobs=1): err= 0: pid=1\n" +
		"read: IOPS=10, BW=40.0KiB/s (41.0kB/s)(40.0KiB/1000msec)\nRun status group 0 (all jobs):\n"
	for _, format := range []string{wrk, ab, fio} {
		first := fmt.Sprintf(format, "a", 1)
		for log, wantTests := range map[string]bool{
			first + first: false, first + fmt.Sprintf(format, "b", 1): true, first + fmt.Sprintf(format, "a", 8): true,
		} {
			_, metrics, err := parseText(log, parse.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if labels := metrics[0].Labels; (labels["test"] != "") != wantTests || (labels["run"] != "") == wantTests {
				t.Errorf("got the labels %v from:\n%s", labels, log)
			}
		}
	}
}
