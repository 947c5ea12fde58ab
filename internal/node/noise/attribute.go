package noise

import (
	"math"
	"regexp"
	"strings"
)

// What a benchmark may cause outside its pods. Each figure is a few times what was seen on a slow node. It is
// deducted only from the sources that do such work, and only as far as the benchmark was seen to ask for it.
const (
	// The kubelet dismantles a pod before it reports that the pod has ended.
	teardownSeconds    = 0.5
	teardownOperations = 500

	secondsPerLogByte    = 4e-6
	operationsPerLogByte = 1.0 / 4096
	secondsPerExecProbe  = 0.1
	secondsPerOtherProbe = 0.01
	operationsPerProbe   = 10
	// A packet costs the sender less than it costs in bridges, filters and the receiver's interrupts.
	interruptsPerSystemSecond = 8
	kernelPerSystemSecond     = 2
	kernelPerOperation        = 1e-3
	// A busy CPU gets timer interrupts.
	kernelPerBusySecond = 0.02
)

var (
	// runtimeServices has system.slice for the nodes that count disk use only for the slice as a whole.
	runtimeServices = regexp.MustCompile(
		`containerd|crio|cri-o|docker.*\.service|kubelet|kubelite|k0s|k3s|rke2|podruntime|^system\.slice$`)
	volumeServices = regexp.MustCompile(`^(mount-s3|blobfuse|iscsid|multipathd|rpc-|amazon-efs)`)
	// demandDrivenThreads work when a local process asks for I/O or memory.
	demandDrivenThreads = regexp.MustCompile(`^(kworker|kswapd|kcompactd|khugepaged|rcu|irq|napi|loop|dmcrypt|` +
		`jbd2|xfsaild|btrfs-transacti|md\d+_raid|z_|txg_|vhost)`)
)

// foreignUse is the part of a span that was not the benchmark's.
type foreignUse struct {
	cpu, disk usage
	// helperSeconds is the CPU time outside the held pods that was put down to them.
	helperSeconds float64
}

// idleUse returns the foreign use in a span in which nothing should have run.
func (s *span) idleUse(pods Pods, limits Limits) foreignUse {
	isForeign := func(source Source) bool { return !pods.of(source).Held && !limits.Ignores(source.name(pods)) }
	return foreignUse{cpu: s.cpu.only(isForeign), disk: s.disk.only(isForeign)}
}

// runUse returns the foreign use during a run. teardowns is how many pods' ends may fall into the span.
func (s *span) runUse(pods Pods, limits Limits, teardowns float64) foreignUse {
	use := s.idleUse(pods, limits)
	// These are mostly the held pods.
	delete(use.cpu, Source{Kind: KindEndedPods})
	before := use.cpu.total()

	held := pods.held()
	serves := func(source Source) bool {
		isVolumeService := source.Kind == KindService && volumeServices.MatchString(source.Name)
		return pods.of(source).serves(held) || (isVolumeService && held.hasVolumes)
	}
	use.deduct(math.Inf(1), math.Inf(1), serves)

	logBytes := float64(s.logBytes)
	handlesLogs := func(source Source) bool { return isRuntime(source) || pods.of(source).shipsLogs }
	use.deduct(logBytes*secondsPerLogByte, logBytes*operationsPerLogByte, handlesLogs)

	execProbes := held.execProbes * s.wall.Seconds()
	otherProbes := held.otherProbes * s.wall.Seconds()
	probeSeconds := execProbes*secondsPerExecProbe + otherProbes*secondsPerOtherProbe
	use.deduct(probeSeconds, execProbes*operationsPerProbe, isRuntime)

	// What the helpers have done so far needed the kernel too.
	helpersSeconds := before - use.cpu.total()
	isHeld := func(source Source) bool { return pods.of(source).Held }
	use.deduct(s.system.only(isHeld).total()*interruptsPerSystemSecond, 0, isInterrupts)
	use.deduct(s.kernelAllowance(isHeld)+helpersSeconds, 0, isDemandDriven)

	use.deduct(teardowns*teardownSeconds, teardowns*teardownOperations, isRuntime, helpsWithTeardown)
	use.helperSeconds = before - use.cpu.total()
	return use
}

// deduct takes CPU seconds and disk operations from the first group of sources, and what is left from the next.
func (f foreignUse) deduct(seconds, operations float64, groups ...func(Source) bool) {
	for _, matches := range groups {
		seconds = f.cpu.deduct(seconds, matches)
		operations = f.disk.deduct(operations, matches)
	}
}

// kernelAllowance is the CPU seconds of interrupts and kernel threads that the held pods can have caused.
func (s *span) kernelAllowance(isHeld func(Source) bool) float64 {
	return s.system.only(isHeld).total()*kernelPerSystemSecond +
		s.disk.only(isHeld).total()*kernelPerOperation +
		s.cpu.only(isHeld).total()*kernelPerBusySecond
}

// isRuntime includes unnamed processes: on a node without systemd, the runtime is among them.
func isRuntime(source Source) bool {
	// A scope is a container that was started beside Kubernetes, and has its runtime's name.
	isUnit := source.Kind == KindService && !strings.HasSuffix(source.Name, ".scope")
	return source.Kind == KindUnnamed || (isUnit && runtimeServices.MatchString(source.Name))
}

func isInterrupts(source Source) bool { return source.Kind == KindInterrupts }

func isDemandDriven(source Source) bool {
	return isInterrupts(source) || (source.Kind == KindThread && !isSelfDriven(source))
}

// isSelfDriven is true for a kernel thread that works by its own schedule or for other machines, as ksmd and nfsd do.
func isSelfDriven(source Source) bool {
	return source.Kind == KindThread && !demandDrivenThreads.MatchString(source.Name)
}

func helpsWithTeardown(source Source) bool {
	return source.Kind == KindService || isDemandDriven(source)
}
