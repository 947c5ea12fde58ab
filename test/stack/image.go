package stack

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/programs"
)

const schedulerDockerfile = "FROM scratch\nCOPY --from=build /rootfs/ /\nENV PATH=/\n"

// buildImages returns our image's name, and archives of the two images that the chart names by default.
// The binary that the tests have already built stands in for the Dockerfile's build stage, unless
// $QUIETBENCH_IMAGE_ARCHIVE names an image that was built in full.
func buildImages(t testing.TB) (name string, archives []string) {
	quietbench, err := lab.Binary(t.Context())
	lab.Check(t, err)
	dockerfile, err := os.ReadFile(InCheckout(t, "Dockerfile"))
	lab.Check(t, err)
	metadata, err := os.ReadFile(InCheckout(t, "deploy/chart/Chart.yaml"))
	lab.Check(t, err)
	name = "localhost/quietbench:" + string(regexp.MustCompile(`appVersion: (.*)`).FindSubmatch(metadata)[1])

	ours := os.Getenv("QUIETBENCH_IMAGE_ARCHIVE")
	if ours == "" {
		ours = buildImage(t, name, string(dockerfile), quietbench, "quietbench")
	}
	return name, []string{ours, SchedulerImage(t, "kube-scheduler", programs.KubernetesVersion)}
}

// SchedulerImage returns an archive of the stock scheduler's image, made around the program of that version.
func SchedulerImage(t testing.TB, program, version string) string {
	scheduler, err := programs.Locate(t.Context(), program)
	lab.Check(t, err)
	return buildImage(t, "registry.k8s.io/kube-scheduler:v"+version, schedulerDockerfile, scheduler.Path, "kube-scheduler")
}

func buildImage(t testing.TB, tag, dockerfile, binary, name string) string {
	dir := t.TempDir()
	files := map[string]string{name: binary}
	for _, library := range librariesOf(t, binary) {
		files[library] = library
	}
	for target, source := range files {
		install := exec.CommandContext(t.Context(), "install", "-D", source, filepath.Join(dir, "stage/rootfs", target))
		if output, err := install.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	archive := filepath.Join(dir, "image.tar")
	policy := filepath.Join(dir, "policy.json")
	lab.Check(t, os.WriteFile(policy, []byte(`{"default": [{"type": "insecureAcceptAnything"}]}`), 0o644))
	buildah, err := programs.Find(t.Context(), "buildah")
	lab.Check(t, err)
	// Whatever its flags say, buildah keeps a cache in /var/lib, so it gets one of its own.
	cmd := exec.CommandContext(t.Context(), "unshare", "--mount",
		"sh", "-c", `mount -t tmpfs tmpfs /var/lib && exec "$@"`, "sh",
		buildah, "--root", dir+"/storage", "--runroot", dir+"/run", "--storage-driver=vfs",
		"build", "--signature-policy", policy, "--pull=never", "--isolation=chroot",
		"--build-context", "build="+dir+"/stage",
		"--file", "-", "--tag", "docker-archive:"+archive+":"+tag, dir+"/stage")
	// buildah looks for its network helper even if no step needs a network.
	netavark, err := programs.Locate(t.Context(), "netavark")
	lab.Check(t, err)
	cmd.Env = append(os.Environ(), "CONTAINERS_HELPER_BINARY_DIR="+filepath.Dir(netavark.Path))
	cmd.Stdin = strings.NewReader(dockerfile)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("buildah: %v: %s", err, output)
	}
	return archive
}

// librariesOf includes the loader, which ldd leaves out if it is all that a binary needs.
func librariesOf(t testing.TB, binary string) (paths []string) {
	file, err := elf.Open(binary)
	lab.Check(t, err)
	defer file.Close()
	section := file.Section(".interp")
	if section == nil {
		return nil
	}
	loader, err := section.Data()
	lab.Check(t, err)
	listed, err := exec.CommandContext(t.Context(), "ldd", binary).Output()
	lab.Check(t, err)
	for word := range strings.FieldsSeq(string(listed) + " " + strings.TrimRight(string(loader), "\x00")) {
		if filepath.IsAbs(word) {
			paths = append(paths, word)
		}
	}
	return paths
}
