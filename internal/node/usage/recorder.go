package usage

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"

	"github.com/quietbench/quietbench/internal/node/cgroup"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// minPause is the least time between two readings of all pods.
	minPause = 200 * time.Millisecond
	// pausePerReading keeps those readings to a hundredth of a core, however many pods there are.
	pausePerReading = 100
	// maxPods is the API's limit. maxContainers keeps a report under 300 KiB.
	maxPods       = 256
	maxContainers = 512
)

// Recorder follows the pods of a run. It is safe for concurrent use.
type Recorder struct {
	tree    cgroup.Tree
	disks   disks
	procDir string
	clock   clock.PassiveClock

	mu       sync.Mutex
	podRoot  string
	watcher  dirWatcher
	pods     map[types.UID]*followedPod
	nextPoll time.Time
}

type followedPod struct {
	Pod
	// group is empty until the kubelet has made it.
	group   string
	account account
	network namespace
}

// Dirs are the mount points of the node's /proc, /sys and cgroups.
type Dirs struct{ Proc, Sys, Cgroups string }

// NewRecorder returns a Recorder that follows no pods yet. The caller closes it.
func NewRecorder(dirs Dirs, clock clock.PassiveClock, log logr.Logger) *Recorder {
	r := &Recorder{
		tree:    cgroup.Open(dirs.Cgroups),
		disks:   disks{sys: os.DirFS(dirs.Sys)},
		procDir: dirs.Proc,
		clock:   clock,
		pods:    map[types.UID]*followedPod{},
	}
	r.watcher = dirWatcher{changed: r.readAfterChange, log: log}
	return r
}

// Follow records these pods, and forgets all others. Call it when they change, and a few times a second.
func (r *Recorder) Follow(pods map[types.UID]Pod) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for uid, followed := range lo.OmitByKeys(r.pods, lo.Keys(pods)) {
		if followed.group != "" {
			r.watcher.remove(r.tree.Dir(followed.group))
		}
		delete(r.pods, uid)
	}
	for uid, pod := range pods {
		if r.pods[uid] == nil {
			r.pods[uid] = &followedPod{network: namespace{procDir: r.procDir}}
		}
		r.pods[uid].Pod = pod
	}
	r.findGroups()
	r.startServers()
	r.pollIfDue()
}

// findGroups begins to watch the pods whose cgroups have appeared.
func (r *Recorder) findGroups() {
	unfound := lo.PickBy(r.pods, func(_ types.UID, pod *followedPod) bool { return pod.group == "" })
	if len(unfound) == 0 {
		return
	}
	if r.podRoot == "" {
		r.podRoot = r.tree.FindPodRoot()
	}
	if r.podRoot == "" {
		return
	}
	for _, parent := range r.tree.PodParents(r.podRoot) {
		r.watcher.add(r.tree.Dir(parent))
	}
	for uid, group := range r.tree.PodGroups(r.podRoot) {
		if pod := unfound[uid]; pod != nil {
			pod.group = group
			r.watcher.add(r.tree.Dir(group))
			r.read(pod)
		}
	}
}

// startServers begins to count for a server that has become ready. Its workload is made only then.
func (r *Recorder) startServers() {
	for _, pod := range r.pods {
		if pod.IsServer && pod.IsReady && pod.account.start == nil && pod.group != "" {
			r.read(pod)
			pod.account.start = new(pod.account.last)
		}
	}
}

// pollIfDue keeps the readings recent. Only they show the throttling and the peaks of containers that then end.
func (r *Recorder) pollIfDue() {
	started := r.clock.Now()
	if started.Before(r.nextPoll) {
		return
	}
	for _, pod := range r.pods {
		r.read(pod)
	}
	// One slow reading must not leave a long gap.
	longestPause := time.Duration(max(1, len(r.pods))) * minPause
	pause := lo.Clamp(pausePerReading*r.clock.Since(started), minPause, longestPause)
	r.nextPoll = started.Add(pause)
}

// readAfterChange takes the directory of a cgroup that has been made or removed.
func (r *Recorder) readAfterChange(dir string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, pod := range r.pods {
		if pod.group != "" && r.tree.Dir(pod.group) == filepath.Dir(dir) {
			r.read(pod)
			return
		}
	}
	r.findGroups()
}

func (r *Recorder) read(pod *followedPod) {
	if pod.group == "" || pod.account.isOver(pod.Pod) {
		return
	}
	groups := r.tree.Children(pod.group)
	next := reading{time: r.clock.Now(), children: r.readGroups(groups)}
	next.pod = readGroup(r.tree, r.disks, pod.group)
	if len(pod.account.gone(next.children)) > 0 {
		next.childrenAfter = r.readGroups(groups)
	}
	if !pod.HostNetwork {
		pod.network.find(lo.Union(groups, lo.Keys(pod.account.last.children), lo.Keys(pod.account.ended)))
		maps.Copy(next.pod, pod.network.read())
	}
	pod.account.add(next)
}

func (r *Recorder) readGroups(groups []string) map[string]counters {
	read := map[string]counters{}
	for _, group := range groups {
		read[group] = readGroup(r.tree, r.disks, group)
	}
	return read
}

// Report returns what the pods have used until now, and how many of them did not fit in the report.
func (r *Recorder) Report() (pods []v1alpha1.PodUsage, omitted int32) {
	r.mu.Lock()
	defer r.mu.Unlock()
	containers := 0
	for _, uid := range slices.Sorted(maps.Keys(r.pods)) {
		pod := r.pods[uid]
		r.read(pod)
		report := pod.account.report(pod.Pod)
		report.UID = uid
		switch {
		case len(report.Containers) == 0:
		case len(pods) == maxPods || containers+len(report.Containers) > maxContainers:
			omitted++
		default:
			pods = append(pods, report)
			containers += len(report.Containers)
		}
	}
	return pods, omitted
}

// Close stops watching.
func (r *Recorder) Close() {
	r.mu.Lock()
	clear(r.pods)
	watcher := r.watcher
	r.mu.Unlock()
	watcher.close()
}
