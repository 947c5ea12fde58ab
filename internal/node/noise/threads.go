package noise

import (
	"io/fs"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"
)

// kernelThreadFlag is PF_KTHREAD.
const kernelThreadFlag = 0x00200000

// skippedThreads exist once for each CPU or work queue, and would make each sample slow.
// ksoftirqd's time counts among the interrupts, and the others hardly run.
var skippedThreads = regexp.MustCompile(`^(ksoftirqd/|migration/|cpuhp/|idle_inject/|kworker/R-)`)

// threadReader reads the CPU time of the kernel's threads, which no cgroup shows.
type threadReader struct {
	proc procfs.FS
	dir  fs.FS
	// names are by process ID, and empty for any process that is not read.
	names map[int]string
}

func (r *threadReader) read(into map[Source]counters) (total time.Duration, err error) {
	processes, err := r.proc.AllProcs()
	if err != nil {
		return 0, err
	}
	names := make(map[int]string, len(processes))
	for _, process := range processes {
		name, known := r.names[process.PID]
		if !known {
			name = threadName(process)
		}
		names[process.PID] = name
		if name == "" {
			continue
		}
		// An error means that the thread has just ended.
		if used, err := readNumber(r.dir, strconv.Itoa(process.PID)+"/schedstat", ""); err == nil {
			into[Source{Kind: KindThread, Name: name, pid: process.PID}] = counters{cpu: time.Duration(used)}
			total += time.Duration(used)
		}
	}
	r.names = names
	return total, nil
}

// threadName returns a kernel thread's name without its CPU or device, or "" for any other process.
func threadName(process procfs.Proc) string {
	stat, err := process.Stat()
	if err != nil || stat.Flags&kernelThreadFlag == 0 || skippedThreads.MatchString(stat.Comm) {
		return ""
	}
	name, _, _ := strings.Cut(stat.Comm, "/")
	return name
}
