package programs

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
)

const etcdVersion = "v3.6.5"

// kubernetesRelease gets a program from the Kubernetes project's downloads.
func kubernetesRelease(base, version, goos, name string) source {
	return source{
		dir:  "release-" + name + "-" + version,
		file: name,
		fill: func(ctx context.Context, dir string) error {
			if goos != "linux" && name != "kubectl" {
				return fmt.Errorf("a %s release of %s: %w", goos, name, ErrUnavailable)
			}
			url := fmt.Sprintf("%s/v%s/bin/%s/%s/%s", base, version, goos, runtime.GOARCH, name)
			return download(ctx, url, url+".sha256", filepath.Join(dir, name))
		},
	}
}

// etcdRelease gets etcd from the etcd project's downloads.
func etcdRelease(base string) source {
	name := fmt.Sprintf("etcd-%s-linux-%s", etcdVersion, runtime.GOARCH)
	return source{
		dir:  "release-etcd-" + etcdVersion,
		file: filepath.Join(name, "etcd"),
		fill: func(ctx context.Context, dir string) error {
			if runtime.GOOS != "linux" {
				return fmt.Errorf("a release of etcd: %w", ErrUnavailable)
			}
			release := base + "/" + etcdVersion + "/"
			archive := filepath.Join(dir, name+".tar.gz")
			defer os.Remove(archive)
			if err := download(ctx, release+name+".tar.gz", release+"SHA256SUMS", archive); err != nil {
				return err
			}
			return run(exec.CommandContext(ctx, "tar", "-xzf", archive, "--no-same-owner", "-C", dir))
		},
	}
}

// download saves url as an executable file, if it has the published checksum.
func download(ctx context.Context, url, checksumsURL, file string) error {
	announce(url)
	var checksums strings.Builder
	if err := get(ctx, checksumsURL, &checksums); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	f, err := os.Create(file)
	if err != nil {
		return err
	}
	defer f.Close()
	hash := sha256.New()
	if err := get(ctx, url, io.MultiWriter(f, hash)); err != nil {
		return err
	}
	got := hex.EncodeToString(hash.Sum(nil))
	want := checksumOf(path.Base(url), checksums.String())
	if got != want {
		return fmt.Errorf("%s has the checksum %s, but %s says %q", url, got, checksumsURL, want)
	}
	if err := f.Chmod(0o755); err != nil {
		return err
	}
	return f.Close()
}

// checksumOf reads a bare checksum, or sha256sum's "CHECKSUM  NAME" lines.
func checksumOf(name, checksums string) string {
	for line := range strings.Lines(checksums) {
		fields := strings.Fields(line)
		isBare := len(fields) == 1
		isForName := len(fields) == 2 && fields[1] == name
		if isBare || isForName {
			return fields[0]
		}
	}
	return ""
}

func get(ctx context.Context, url string, w io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("GET %s: %s", url, response.Status)
	}
	_, err = io.Copy(w, response.Body)
	return err
}
