package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

// The lab's image has the tag latest, which a plain Job would pull.
const firstImage, otherImage = "localhost/app:1", "localhost/app:2"

func tagImages(s stack.T, nodes []*lab.Node) {
	for _, node := range nodes {
		s.Must(node.TagImage(s.Context(), lab.Image, firstImage))
		s.Must(node.TagImage(s.Context(), lab.Image, otherImage))
	}
}

func testTwoImages(s stack.T, nodes []*lab.Node) {
	tagImages(s, nodes)
	// Neither the template nor the kubelet may change this text.
	const script = `test '{{ .x }} $(PATH) $$' = "$(printf '{%s .x }} $%s $%s' { '(PATH)' '$')" && sysbench cpu --events=200 run`
	output := s.Output("", "run", "--image", firstImage, "--image", otherImage, "--repetitions", "5", "--rm", "-o", "json",
		"--", "sh", "-c", script)
	var comparisons []results.Comparison
	s.Must(json.Unmarshal([]byte(output), &comparisons))
	if len(comparisons) != 1 || comparisons[0].Variant != "build="+otherImage || comparisons[0].Low == nil {
		s.Errorf("got %s", output)
	}
}

const plainJob = `
apiVersion: v1
kind: ConfigMap
metadata: {name: plain}
data: {EVENTS: "200"}
---
apiVersion: batch/v1
kind: Job
metadata: {name: plain}
spec:
  template:
    spec:
      restartPolicy: OnFailure
      containers:
      - name: sysbench
        image: %s
        command: [sysbench, cpu, --events=$(EVENTS), run]
        envFrom: [configMapRef: {name: plain}]
`

func testPlainJob(s stack.T, nodes []*lab.Node) {
	tagImages(s, nodes)
	output := s.Output(fmt.Sprintf(plainJob, firstImage), "run", "-f", "-", "--repetitions", "6", "--rm")
	hasInterval := regexp.MustCompile(`(?m)^default +\d.* to .*/s$`).MatchString(output)
	if !hasInterval || !strings.Contains(output, "The median throughput is") {
		s.Errorf("got:\n%s", output)
	}
}
