package e2e

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/docs"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/programs"
	"github.com/quietbench/quietbench/test/stack"
)

// startPostgres does what the official image does by default: it starts as root, needs a password or trust,
// and makes a cluster whose one user and one database are named postgres.
const startPostgres = `#!/bin/sh
set -e
[ "$POSTGRES_HOST_AUTH_METHOD" = trust ] || { echo "no password is set" >&2; exit 1; }
mkdir /data
chown postgres /data
su postgres -c '/usr/local/bin/initdb --no-sync --no-locale -D /data'
echo "host all all all trust" >>/data/pg_hba.conf
exec su postgres -c 'exec /usr/local/bin/postgres -D /data -h "*" -k /tmp'
`

func postgresImage(s stack.T) lab.ImageSpec {
	postgres, err := programs.Locate(s.Context(), "postgres-17")
	s.Must(err)
	bin := filepath.Dir(postgres.Path)
	prefix := filepath.Dir(bin)
	image := lab.ImageSpec{
		Name:    "docker.io/library/postgres:17.4",
		Command: "/start",
		Dirs:    []string{bin, prefix + "/lib", prefix + "/share"},
		// This brings the C library.
		Programs: []string{"postgres-17"},
		Scripts: map[string]string{
			"/start":      startPostgres,
			"/etc/passwd": "root:x:0:0::/:/bin/sh\npostgres:x:999:999::/:/bin/sh\n",
			"/etc/group":  "root:x:0:\npostgres:x:999:\n",
		},
	}
	for _, name := range []string{"initdb", "postgres", "pg_isready", "pgbench"} {
		image.Scripts["/usr/local/bin/"+name] = "#!/bin/sh\nLD_LIBRARY_PATH=/lib exec " + bin + "/" + name + ` "$@"` + "\n"
	}
	return image
}

func testPostgres(s stack.T, nodes []*lab.Node) {
	image := postgresImage(s)
	archive := filepath.Join(s.TempDir(), "image.tar")
	s.Must(image.Write(s.Context(), archive))
	for _, node := range nodes {
		s.Must(node.ImportImage(s.Context(), archive))
		s.Must(node.TagImage(s.Context(), image.Name, "docker.io/library/postgres:17.2"))
	}

	page, err := os.ReadFile("../../docs/benchmarks.md")
	s.Must(err)
	_, example, _ := strings.Cut(string(page), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	example = strings.NewReplacer("to: 64", "to: 1", "-T, 60", "-T, 2", "scale: 100, memory: 8Gi", "scale: 1, memory: 1Gi",
		"scale: 10,", "scale: 1,", "{clients: 64, size: small}", "{size: large}").Replace(example)
	short, benchmarks, err := docs.Shorten(example)
	s.Must(err)
	s.Output(short, "run", "-f", "-")

	benchmarks[0].Namespace = "default"
	trials := succeeded(s.AwaitFinished(benchmarks[0], v1alpha1.BenchmarkSucceeded))
	if len(trials) < 2 {
		s.Errorf("%d trials succeeded", len(trials))
	}
	for _, trial := range trials {
		status := trial.Status
		if status.Parser != "pgbench" || status.Metrics[0].Value <= 0 || len(status.Nodes) != 2 {
			s.Errorf("the trial's status is %+v", status)
		}
	}
}
