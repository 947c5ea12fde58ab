package lab

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/quietbench/quietbench/test/programs"
)

// Image is on every real node. It has busybox, sysbench and iperf3, and no entry
// point. Nothing can be pulled, so with the tag latest a pod must set imagePullPolicy.
const Image = "localhost/quietbench-lab:latest"

// TagImage gives an image more names on the node. They must be complete, as in docker.io/library/busybox:1.37.
func (n *Node) TagImage(ctx context.Context, image string, names ...string) error {
	return n.ctr(ctx, append([]string{"images", "tag", "--force", image}, names...)...)
}

// ImportImage loads a Docker or OCI image archive into the node.
func (n *Node) ImportImage(ctx context.Context, archive string) error {
	return n.ctr(ctx, "images", "import", archive)
}

func (n *Node) ctr(ctx context.Context, args ...string) error {
	path, err := programs.Find(ctx, "ctr")
	if err != nil {
		return err
	}
	global := []string{"--address", filepath.Join(n.dir, "containerd.sock"), "--namespace", "k8s.io"}
	return run(exec.CommandContext(ctx, path, append(global, args...)...))
}

// sleepForever lets an image serve as the pods' sandbox too.
const sleepForever = `"/bin/sleep", "2147483647"`

const imageConfig = `{"architecture": %q, "os": "linux",
"config": {"Env": ["PATH=/usr/local/bin:/bin", "LD_LIBRARY_PATH=/lib"], "Cmd": [%s]},
"rootfs": {"type": "layers", "diff_ids": ["sha256:%x"]}}`

// ImageSpec describes an image that has busybox and no entry point.
type ImageSpec struct {
	Name string
	// Programs are added to /bin, by their names in package programs.
	Programs []string
	// Scripts maps a path to the text of an executable file. /usr/local/bin comes before /bin in the PATH.
	Scripts map[string]string
	// Dirs are copied from this machine, and keep their paths.
	Dirs []string
	// Command is the path of the default command. Without it the image sleeps.
	Command string
}

// writeImage writes Image as a Docker archive.
func writeImage(ctx context.Context, file string) error {
	return ImageSpec{Name: Image, Programs: []string{"sysbench", "iperf3"}}.Write(ctx, file)
}

// Write writes the image as a Docker archive.
func (spec ImageSpec) Write(ctx context.Context, file string) error {
	files := map[string]tarEntry{
		"tmp/":       {mode: 0o1777},
		"etc/passwd": {mode: 0o644, content: []byte("root:x:0:0::/:/bin/sh\n")},
	}
	for path, script := range spec.Scripts {
		files[strings.TrimPrefix(path, "/")] = tarEntry{mode: 0o755, content: []byte(script)}
	}
	for _, name := range append([]string{"busybox"}, spec.Programs...) {
		if err := addProgram(ctx, files, name); err != nil {
			return err
		}
	}
	for _, dir := range spec.Dirs {
		if err := addDir(files, dir); err != nil {
			return err
		}
	}
	busybox, err := programs.Find(ctx, "busybox")
	if err != nil {
		return err
	}
	applets, err := exec.CommandContext(ctx, busybox, "--list").Output()
	if err != nil {
		return fmt.Errorf("listing busybox's commands: %w", err)
	}
	for applet := range strings.FieldsSeq(string(applets)) {
		if applet != "busybox" {
			files["bin/"+applet] = tarEntry{link: "busybox"}
		}
	}
	layer, err := archive(files)
	if err != nil {
		return err
	}
	command := sleepForever
	if spec.Command != "" {
		command = strconv.Quote(spec.Command)
	}
	manifest := fmt.Appendf(nil, `[{"Config": "config.json", "RepoTags": [%q], "Layers": ["layer.tar"]}]`, spec.Name)
	image, err := archive(map[string]tarEntry{
		"layer.tar":     {content: layer},
		"config.json":   {content: fmt.Appendf(nil, imageConfig, runtime.GOARCH, command, sha256.Sum256(layer))},
		"manifest.json": {content: manifest},
	})
	if err != nil {
		return err
	}
	return os.WriteFile(file, image, 0o644)
}

// addProgram adds a program and the shared libraries that it loads.
func addProgram(ctx context.Context, files map[string]tarEntry, name string) error {
	program, err := programs.Locate(ctx, name)
	if err != nil {
		return err
	}
	sources := map[string]string{"bin/" + name: program.Path}
	ldd := exec.CommandContext(ctx, "ldd", program.Path)
	ldd.Env = append(os.Environ(), "LD_LIBRARY_PATH="+program.LibraryPath)
	libraries, err := ldd.Output()
	// ldd exits with an error for a static program.
	if _, static := errors.AsType[*exec.ExitError](err); err != nil && !static {
		return err
	}
	for line := range strings.Lines(string(libraries)) {
		switch f := strings.Fields(line); {
		case len(f) == 4 && f[1] == "=>": // libc.so.6 => /lib/libc.so.6 (address)
			sources["lib/"+f[0]] = f[2]
		case len(f) == 2 && filepath.IsAbs(f[0]): // The loader, which must keep its path.
			sources[f[0][1:]] = f[0]
		}
	}
	for target, source := range sources {
		content, err := os.ReadFile(source)
		if err != nil {
			return fmt.Errorf("adding %s to the image: %w", target, err)
		}
		files[target] = tarEntry{mode: 0o755, content: content}
	}
	return nil
}

func addDir(files map[string]tarEntry, dir string) error {
	return filepath.WalkDir(dir, func(path string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() {
			return err
		}
		entry := tarEntry{mode: 0o755}
		if file.Type() == fs.ModeSymlink {
			entry.link, err = os.Readlink(path)
		} else {
			entry.content, err = os.ReadFile(path)
		}
		files[strings.TrimPrefix(path, "/")] = entry
		return err
	})
}

type tarEntry struct {
	mode    int64
	content []byte
	link    string
}

// archive returns a tar file with no times in it, so that the image's digest is the same in every lab.
func archive(files map[string]tarEntry) ([]byte, error) {
	var buffer bytes.Buffer
	w := tar.NewWriter(&buffer)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entry := files[name]
		header := &tar.Header{Name: name, Mode: entry.mode, Size: int64(len(entry.content)), Linkname: entry.link}
		if entry.link != "" {
			header.Typeflag = tar.TypeSymlink
		}
		if err := w.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := w.Write(entry.content); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return buffer.Bytes(), err
}
