package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/iotest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/programs"
)

func open(t *testing.T, address string) *Archive {
	t.Helper()
	a, err := Open(t.Context(), address)
	lab.Check(t, err)
	t.Cleanup(func() { a.Close() })
	return a
}

func keyOf(name string) string {
	return Key(&v1alpha1.Trial{
		ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: name, UID: "1234"},
		Spec:       v1alpha1.TrialSpec{Benchmark: "tcp"},
	})
}

func read(ctx context.Context, a *Archive, key string) (string, error) {
	log, err := a.Get(ctx, key)
	if err != nil {
		return "", err
	}
	defer log.Close()
	text, err := io.ReadAll(log)
	return string(text), err
}

// checkWholeOrNothing breaks a log's stream after so many bytes.
func checkWholeOrNothing(t *testing.T, a *Archive, size int) {
	t.Helper()
	broken := errors.New("the kubelet went away")
	log := io.MultiReader(strings.NewReader(strings.Repeat("x", size)), iotest.ErrReader(broken))
	if _, err := a.Put(t.Context(), keyOf("broken"), log); !errors.Is(err, broken) {
		t.Errorf("Put of a broken stream: %v", err)
	}
	if text, err := read(t.Context(), a, keyOf("broken")); err == nil {
		t.Errorf("%d bytes of a broken stream were stored", len(text))
	}
}

func TestDirectory(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new logs")
	a := open(t, "file://"+dir)
	url, err := a.Put(t.Context(), keyOf("one"), strings.NewReader("hello\r\n"))
	lab.Check(t, err)
	if text, err := os.ReadFile(filepath.Join(dir, "v1/team/tcp/one.1234.log")); string(text) != "hello\r\n" {
		t.Errorf("the file has %q, %v", text, err)
	}
	address, key, err := Split(url)
	lab.Check(t, err)
	if text, err := read(t.Context(), open(t, address), key); text != "hello\r\n" {
		t.Errorf("%s has %q, %v", url, text, err)
	}
	checkWholeOrNothing(t, a, 10000)
}

func TestBadAddresses(t *testing.T) {
	for _, address := range []string{
		"", "/logs", "file://logs", "ftp://bucket", "gs://", "s3://", "s3://id:secret@bucket", "s3://id:secret@bucket/%",
	} {
		if _, err := Open(t.Context(), address); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("Open(%q): %v", address, err)
		}
	}
	if _, _, err := Split("file:///logs/v2/team/tcp/one.log"); err == nil {
		t.Error("Split accepted an unknown layout")
	}
}

// seaweed is an S3 server on loopback that keeps its data and ports over restarts.
type seaweed struct {
	command  []string
	endpoint string
}

// useTestAWS keeps the SDK from reading this machine's credentials, and from asking a metadata server.
func useTestAWS(t *testing.T) {
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID":           "test",
		"AWS_SECRET_ACCESS_KEY":       "test-secret",
		"AWS_SESSION_TOKEN":           "",
		"AWS_PROFILE":                 "",
		"AWS_EC2_METADATA_DISABLED":   "true",
		"AWS_CONFIG_FILE":             os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
		"AWS_MAX_ATTEMPTS":            "1",
	} {
		t.Setenv(name, value)
	}
}

func newSeaweed(t *testing.T) seaweed {
	t.Helper()
	weed, err := programs.Find(t.Context(), "weed")
	lab.Check(t, err)
	dir := t.TempDir()
	useTestAWS(t)
	s := seaweed{command: []string{
		weed, "-logtostderr", "server", "-master.peers=none", "-s3", "-dir=" + dir, "-ip=127.0.0.1",
		"-master.telemetry=false", "-s3.port.iceberg=0",
		"-master.volumeSizeLimitMB=64", "-volume.max=32", "-volume.preStopSeconds=0",
		"-filer.localSocket=" + dir + "/filer.sock", "-s3.localSocket=" + dir + "/s3.sock",
	}}
	// The last address, S3's plain port, stays as the endpoint.
	for _, part := range []string{"master", "volume", "filer", "s3"} {
		for _, flag := range []string{"port.grpc", "port"} {
			s.endpoint, err = lab.FreeAddress()
			lab.Check(t, err)
			_, port, _ := net.SplitHostPort(s.endpoint)
			s.command = append(s.command, fmt.Sprintf("-%s.%s=%s", part, flag, port))
		}
	}
	return s
}

// start returns a function that stops the server and waits for its end.
func (s seaweed) start(t *testing.T) func() {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, s.command[0], s.command[1:]...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 2 * time.Second
	lab.Check(t, cmd.Start())
	stop := sync.OnceFunc(func() {
		cancel()
		_ = cmd.Wait() // It reports the signal.
	})
	t.Cleanup(stop)
	return stop
}

// atEOF runs when a stream reaches it.
type atEOF func()

func (f atEOF) Read([]byte) (int, error) {
	f()
	return 0, io.EOF
}

func TestS3LosesNothingOverARestart(t *testing.T) {
	server := newSeaweed(t)
	stop := server.start(t)
	a := open(t, "s3://logs/cluster-a?region=us-east-1&use_path_style=true&endpoint=http://"+server.endpoint)
	// The large log is uploaded in parts.
	logs := map[string]string{"before": "first log\n", "during": strings.Repeat("a line of a long log\n", 1<<20)}
	putUntilStored := func(name string) (url string) {
		lab.Check(t, lab.Await(t.Context(), func(ctx context.Context) (err error) {
			url, err = a.Put(ctx, keyOf(name), strings.NewReader(logs[name]))
			return err
		}))
		return url
	}
	if url := putUntilStored("before"); url != "s3://logs/cluster-a/v1/team/tcp/before.1234.log" {
		t.Errorf("the log's URL is %s", url)
	}
	checkWholeOrNothing(t, a, 20<<20)

	interrupted := io.MultiReader(strings.NewReader(logs["during"]), atEOF(stop), strings.NewReader("more"))
	if _, err := a.Put(t.Context(), keyOf("during"), interrupted); err == nil {
		t.Fatal("Put succeeded although the server stopped")
	}
	server.start(t)
	putUntilStored("during")
	for name, want := range logs {
		if got, err := read(t.Context(), a, keyOf(name)); got != want {
			t.Errorf("%s has %d bytes, want %d: %v", name, len(got), len(want), err)
		}
	}
}
