package programs

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
)

const script = "#!/bin/sh\necho ran $LD_LIBRARY_PATH \"$@\"\n"

func serve(t *testing.T, files map[string]string) (url string, requests *atomic.Int32) {
	t.Setenv("QUIETBENCH_CACHE", t.TempDir())
	requests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if body, ok := files[filepath.Base(r.URL.Path)]; ok {
			fmt.Fprint(w, body)
			return
		}
		http.NotFound(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func checksum(s string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s))) }

func output(t *testing.T, path string, args ...string) string {
	t.Helper()
	out, err := exec.Command(path, args...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(out))
}

func TestConcurrentCallersDownloadOnce(t *testing.T) {
	url, requests := serve(t, map[string]string{"kubelet": script, "kubelet.sha256": checksum(script)})
	absent := source{dir: "absent", fill: func(context.Context, string) error { return ErrUnavailable }}
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			dir, from, err := fetchFirst(t.Context(), []source{absent, kubernetesRelease(url, KubernetesVersion, "linux", "kubelet")})
			if got, _ := os.ReadFile(filepath.Join(dir, from.file)); err != nil || string(got) != script {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
	wg.Wait()
	if n := requests.Load(); n != 2 {
		t.Errorf("%d requests, want one for the file and one for its checksum", n)
	}
}

func TestBadDownloadsAreNotCached(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"has the checksum": {"kubelet": script + "more", "kubelet.sha256": checksum(script)},
		`says ""`:          {"kubelet": script, "kubelet.sha256": ""},
		"404":              {"kubelet": script},
	} {
		url, _ := serve(t, files)
		for range 2 {
			_, _, err := fetchFirst(t.Context(), []source{kubernetesRelease(url, KubernetesVersion, "linux", "kubelet")})
			if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, ErrUnavailable) {
				t.Errorf("got %v, want a failure with %q", err, want)
			}
		}
	}
}

func TestEtcdReleaseIsUnpacked(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("etcd is downloaded on Linux only")
	}
	member := etcdRelease("").file
	var archive bytes.Buffer
	zw := gzip.NewWriter(&archive)
	tw := tar.NewWriter(zw)
	files := fstest.MapFS{member: {Data: []byte(script), Mode: 0o755}, filepath.Dir(member): {Mode: fs.ModeDir | 0o755}}
	if err := errors.Join(tw.AddFS(files), tw.Close(), zw.Close()); err != nil {
		t.Fatal(err)
	}
	name := filepath.Dir(member) + ".tar.gz"
	url, _ := serve(t, map[string]string{
		name:         archive.String(),
		"SHA256SUMS": checksum("other") + "  other.zip\n" + checksum(archive.String()) + "  " + name + "\n",
	})
	dir, from, err := fetchFirst(t.Context(), []source{etcdRelease(url)})
	if err != nil {
		t.Fatal(err)
	}
	if got := output(t, filepath.Join(dir, from.file)); !strings.HasPrefix(got, "ran") {
		t.Errorf("etcd printed %q", got)
	}
}

func TestFind(t *testing.T) {
	t.Setenv("QUIETBENCH_CACHE", t.TempDir())
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	if _, err := Find(t.Context(), "helm"); !errors.Is(err, ErrUnavailable) {
		t.Errorf("without conda: got %v, want ErrUnavailable", err)
	}
	if _, err := Find(t.Context(), "hlem"); err == nil || !strings.Contains(err.Error(), "helm") {
		t.Errorf("an unknown name: got %v, want the known ones", err)
	}
	want := filepath.Join(bin, "helm")
	if err := os.WriteFile(want, []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	if got, err := Find(t.Context(), "helm"); got != want {
		t.Errorf("got %q, %v, want the one on PATH", got, err)
	}
	wrapper, err := wrap("helm", Program{Path: want, LibraryPath: "/it's/$HOME"})
	if err != nil {
		t.Fatal(err)
	}
	if got := output(t, wrapper, "a"); runtime.GOOS == "linux" && got != "ran /it's/$HOME a" {
		t.Errorf("the wrapper printed %q", got)
	}
}
