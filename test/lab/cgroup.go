package lab

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	cgroupRoot = "/sys/fs/cgroup"
	// cgroupsFile, in a lab's directory, lists the cgroups that the lab made.
	cgroupsFile = "cgroups"
)

func cgroupV2() bool { return exists(filepath.Join(cgroupRoot, "cgroup.controllers")) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// cgroupParents returns where to make cgroups, one directory a hierarchy. On v1
// that is below our own, so that our limits hold for the nodes too. On v2 a cgroup
// with processes cannot pass controllers on, so it is the root.
func cgroupParents() ([]string, error) {
	if cgroupV2() {
		return []string{cgroupRoot}, nil
	}
	own, err := os.ReadFile("/proc/self/cgroup")
	if err != nil {
		return nil, err
	}
	var parents []string
	for line := range strings.Lines(string(own)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		name := strings.TrimPrefix(fields[1], "name=")
		if name == "" {
			name = "unified"
		}
		hierarchy := filepath.Join(cgroupRoot, name)
		candidates := []string{filepath.Join(hierarchy, fields[2]), hierarchy}
		if i := slices.IndexFunc(candidates, exists); i >= 0 {
			parents = append(parents, candidates[i])
		}
	}
	return parents, nil
}

// makeCgroups makes a node's cgroup in each hierarchy. An empty cpus means all.
func makeCgroups(labDir, node, cpus string) ([]string, error) {
	parents, err := cgroupParents()
	if err != nil {
		return nil, err
	}
	list, err := os.OpenFile(filepath.Join(labDir, cgroupsFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return nil, err
	}
	defer list.Close()
	var dirs []string
	for _, parent := range parents {
		dir := filepath.Join(parent, filepath.Base(labDir)+"-"+node)
		if _, err := list.WriteString(dir + "\n"); err != nil {
			return nil, err
		}
		if err := os.Mkdir(dir, 0o755); err != nil {
			return nil, err
		}
		if err := configureCgroup(dir, cpus); err != nil {
			return nil, err
		}
		dirs = append(dirs, dir)
	}
	return dirs, nil
}

func configureCgroup(dir, cpus string) error {
	inherited := func(file string) string {
		value, _ := os.ReadFile(filepath.Join(filepath.Dir(dir), file)) // Absent in the other hierarchies.
		return string(value)
	}
	if cpus == "" {
		cpus = inherited("cpuset.cpus")
	} else if cgroupV2() && !exists(filepath.Join(dir, "cpuset.cpus")) {
		return fmt.Errorf("a node with its own CPUs needs the cpuset controller in %s/cgroup.subtree_control: %w",
			cgroupRoot, ErrUnavailable)
	}
	for file, value := range map[string]string{
		"cpuset.cpus": cpus,
		"cpuset.mems": inherited("cpuset.mems"),
		// Eight times the usual weight: a node keeps most of its core while the machine is busy.
		"cpu.shares": "8192",
		"cpu.weight": "800",
	} {
		if path := filepath.Join(dir, file); value != "" && exists(path) {
			if err := os.WriteFile(path, []byte(value), 0); err != nil {
				return err
			}
		}
	}
	return nil
}

// delegateCgroup lets the kubelet use every controller below a v2 cgroup, which
// for that must have no process of its own.
func delegateCgroup(dir string) error {
	leaf := filepath.Join(dir, "system")
	if err := os.Mkdir(leaf, 0o755); err != nil {
		return err
	}
	return Await(context.Background(), func(context.Context) error {
		pids, pidsErr := os.ReadFile(filepath.Join(dir, "cgroup.procs"))
		controllers, controllersErr := os.ReadFile(filepath.Join(dir, "cgroup.controllers"))
		errs := []error{pidsErr, controllersErr}
		for pid := range strings.FieldsSeq(string(pids)) {
			errs = append(errs, os.WriteFile(filepath.Join(leaf, "cgroup.procs"), []byte(pid), 0))
		}
		for controller := range strings.FieldsSeq(string(controllers)) {
			enable := []byte("+" + controller)
			errs = append(errs, os.WriteFile(filepath.Join(dir, "cgroup.subtree_control"), enable, 0))
		}
		return errors.Join(errs...)
	})
}

// removeCgroups removes a lab's cgroups, once the processes that were killed have left them.
func removeCgroups(labDir string) error {
	list, err := os.ReadFile(filepath.Join(labDir, cgroupsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	for dir := range strings.Lines(string(list)) {
		dir = filepath.Clean(strings.TrimSpace(dir))
		isThisLabs := strings.HasPrefix(filepath.Base(dir), filepath.Base(labDir))
		if isThisLabs && strings.HasPrefix(dir, cgroupRoot+"/") {
			err = errors.Join(err, Await(ctx, func(context.Context) error { return removeCgroupTree(dir) }))
		}
	}
	return err
}

func removeCgroupTree(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if entry.IsDir() {
			err = errors.Join(err, removeCgroupTree(filepath.Join(dir, entry.Name())))
		}
	}
	return errors.Join(err, os.Remove(dir))
}
