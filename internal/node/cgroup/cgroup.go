// Package cgroup finds pods and containers in a cgroup mount point, on cgroup v1 or v2.
package cgroup

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
)

// Tree reads a cgroup mount point. A group is a path inside each of its hierarchies.
type Tree struct {
	fs.FS
	// IsV2 is true if there is one hierarchy for all controllers.
	IsV2 bool

	mountPoint string
	// hierarchy is the one in which groups are looked for.
	hierarchy string
}

// Open takes a mount point.
func Open(dir string) Tree {
	t := Tree{FS: os.DirFS(dir), mountPoint: dir, hierarchy: "cpuacct"}
	if t.Has("cgroup.controllers") {
		t.IsV2 = true
		t.hierarchy = "."
	}
	return t
}

// Has takes a path below the mount point.
func (t Tree) Has(file string) bool {
	_, err := fs.Stat(t, file)
	return err == nil
}

// Dir returns the directory in which a group's children come and go.
func (t Tree) Dir(group string) string { return filepath.Join(t.mountPoint, t.hierarchy, group) }

// Children returns the groups directly below one.
func (t Tree) Children(group string) []string {
	entries, _ := fs.ReadDir(t, path.Join(t.hierarchy, group)) // It may have just been removed.
	var children []string
	for _, entry := range entries {
		if entry.IsDir() {
			children = append(children, path.Join(group, entry.Name()))
		}
	}
	return children
}

// FindPodRoot returns the group that has all pods, or nothing if the kubelet has not made it yet.
func (t Tree) FindPodRoot() string {
	isPodRoot := func(group string) bool { return strings.HasSuffix(strings.TrimSuffix(group, ".slice"), "kubepods") }
	groups := t.Children(".")
	for _, top := range groups {
		groups = append(groups, t.Children(top)...) // The kubelet may have a cgroupRoot.
	}
	if i := slices.IndexFunc(groups, isPodRoot); i >= 0 {
		return groups[i]
	}
	return ""
}

// podGroup matches podUID from the cgroupfs driver, and kubepods-QOS-podUID.slice from systemd's.
var podGroup = regexp.MustCompile(`[/-]pod([0-9a-f_-]{32,36})(\.slice)?$`)

// containerGroup matches ID from the cgroupfs driver, and cri-containerd-ID.scope or crio-ID.scope from systemd's.
var containerGroup = regexp.MustCompile(`/(?:cri-containerd-|crio-)?([0-9a-f]{64})(?:\.scope)?$`)

// PodParents returns the groups that can have pods: the root of all pods, and its QoS classes.
func (t Tree) PodParents(root string) []string {
	return append(slices.DeleteFunc(t.Children(root), podGroup.MatchString), root)
}

// PodGroups returns the group of each pod below the root of all pods.
func (t Tree) PodGroups(root string) map[types.UID]string {
	pods := map[types.UID]string{}
	for _, parent := range t.PodParents(root) {
		for _, group := range t.Children(parent) {
			if match := podGroup.FindStringSubmatch(group); match != nil {
				pods[types.UID(strings.ReplaceAll(match[1], "_", "-"))] = group
			}
		}
	}
	return pods
}

// ContainerID is empty for a group that is neither a container's nor a sandbox's.
func ContainerID(group string) string {
	if match := containerGroup.FindStringSubmatch(group); match != nil {
		return match[1]
	}
	return ""
}
