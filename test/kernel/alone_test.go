package kernel

// testIdle starts, like every test, only once the node is Quiet.
func testIdle(n node) {
	n.succeed(workload{script: sysbench})
}

// testAlone runs benchmarks that make the kernel, the runtime or the kubelet work for them. That is not noise.
func testAlone(n node) {
	for _, test := range []struct {
		name     string
		workload workload
	}{
		{name: "iperf3", workload: workload{script: "iperf3 --server --one-off >/dev/null & sleep 1; iperf3 --client 127.0.0.1 --time 3"}},
		{name: "fsync", workload: workload{script: "timeout 4 sh -c 'while dd if=/dev/zero of=/tmp/data bs=1M count=32 conv=fsync; do :; done'; [ $? = 143 ]"}},
		{name: "log-bursts", workload: workload{script: "for second in 1 2 3 4; do seq 5000; sleep 1; done"}},
		{name: "log-flood", workload: workload{script: "timeout 4 sh -c 'while echo chatter; do :; done'; [ $? = 143 ]"}},
		{name: "probe", workload: workload{script: "sysbench cpu --time=5 run", probed: true}},
	} {
		n.test(test.name, func(n node) { n.succeed(test.workload) })
	}
}
