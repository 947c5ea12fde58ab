package kernel

import (
	"regexp"
	"strings"

	"github.com/google/go-cmp/cmp"
)

// snapshot maps each of the kernel's settings files to its content, with single spaces between words.
type snapshot map[string]string

// volatile matches the files that change without anyone setting them.
var volatile = regexp.MustCompile(strings.Join([]string{
	// Counters.
	`^/proc/sys/fs/(aio-nr|dentry-state|file-nr|inode-nr|inode-state|quota/)`,
	`^/proc/sys/kernel/(ns_last_pid|pty/nr|random/(entropy_avail|uuid))`,
	`^/sys/kernel/mm/.*/(full_scans|pages_collapsed)$`,
	// Interfaces that come and go with pods.
	`^/proc/sys/net/.*/(veth\w+|cni0)/`,
	// This list grows when a module is loaded.
	`^/proc/sys/net/ipv4/tcp_available_congestion_control$`,
}, "|"))

// selected matches the choice in a file that lists all choices, as in "always [madvise] never".
var selected = regexp.MustCompile(`\[(\S+)\]`)

func (n node) snapshot() snapshot {
	n.Helper()
	// Some files cannot be read, so grep exits with 2.
	output := n.shell(`grep -rs '' /proc/sys /sys/kernel/mm /sys/block/vda/queue || [ $? = 2 ]`)
	files := snapshot{}
	for line := range strings.Lines(output) {
		file, content, _ := strings.Cut(line, ":")
		if volatile.MatchString(file) {
			continue
		}
		choice := selected.FindStringSubmatch(content)
		if choice != nil {
			content = choice[1]
		}
		files[file] = strings.Join(strings.Fields(files[file]+" "+content), " ")
	}
	return files
}

// byHand is an administrator's tuning. With the kernel's defaults, a side effect that resets a value would not show.
// The order matters, since the scheduler and the huge pages reset the files after them.
const byHand = `
echo mq-deadline >/sys/block/vda/queue/scheduler
echo 64 >/sys/block/vda/queue/nr_requests
echo 100 >/sys/block/vda/queue/iosched/read_expire
echo 512 >/sys/block/vda/queue/read_ahead_kb
echo always >/sys/kernel/mm/transparent_hugepage/enabled
echo 20000 >/proc/sys/vm/min_free_kbytes
echo 268435456 >/proc/sys/vm/dirty_bytes
echo 33 >/proc/sys/vm/swappiness
echo reno cubic >/proc/sys/net/ipv4/tcp_allowed_congestion_control`

// tuneByHand tunes the node as an administrator might have, and returns its settings.
func (n node) tuneByHand() snapshot {
	n.Helper()
	n.shell(byHand)
	settings := n.snapshot()
	if settings["/sys/block/vda/queue/nr_requests"] != "64" || settings["/proc/sys/vm/min_free_kbytes"] != "20000" {
		n.Fatalf("the snapshot lacks the tuning: %v", settings)
	}
	return settings
}

// wantRestored waits until the agent says that it has put the node back, and checks that it has.
func (n node) wantRestored(before snapshot) {
	n.Helper()
	n.awaitRestored()
	diff := cmp.Diff(before, n.snapshot())
	if diff != "" {
		n.Errorf("the node's settings have changed (-before +after):\n%s", diff)
	}
}
