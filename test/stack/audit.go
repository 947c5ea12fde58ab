package stack

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/quietbench/quietbench/test/lab"
)

const (
	serverUser  = "system:serviceaccount:" + Namespace + ":quietbench"
	agentUser   = serverUser + "-agent"
	auditPolicy = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules: [{level: Metadata, users: ["` + serverUser + `", "` + agentUser + `"]}]`
)

// audit is the API server's record of what the chart's accounts asked for.
type audit struct{ policy, log string }

func newAudit(t testing.TB) audit {
	dir := t.TempDir()
	a := audit{policy: filepath.Join(dir, "policy.yaml"), log: filepath.Join(dir, "audit.log")}
	lab.Check(t, os.WriteFile(a.policy, []byte(auditPolicy), 0o600))
	return a
}

func (a audit) flags() []string {
	return []string{"--audit-policy-file=" + a.policy, "--audit-log-path=" + a.log}
}

// check fails the test unless both accounts were used, and neither was forbidden anything.
func (a audit) check(t testing.TB) {
	log, err := os.ReadFile(a.log)
	lab.Check(t, err)
	users := map[string]bool{}
	refusals := map[string]bool{}
	// The last line may be half written.
	for line := range bytes.Lines(log[:bytes.LastIndexByte(log, '\n')+1]) {
		var event struct {
			User           struct{ Username string }
			ResponseStatus struct {
				Code    int
				Message string
			}
		}
		lab.Check(t, json.Unmarshal(line, &event))
		users[event.User.Username] = true
		if event.ResponseStatus.Code == http.StatusForbidden {
			refusals[event.ResponseStatus.Message] = true
		}
	}
	for _, refusal := range slices.Sorted(maps.Keys(refusals)) {
		t.Errorf("the chart lacks a right: %s", refusal)
	}
	if !users[serverUser] || !users[agentUser] {
		t.Errorf("of the chart's accounts, only these made requests: %v", slices.Sorted(maps.Keys(users)))
	}
}
