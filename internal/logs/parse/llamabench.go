package parse

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var llamaBenchTool = &tool{
	name:       "llama-bench",
	aliases:    []string{"llama.cpp"},
	detect:     func(line string) bool { return isLlamaHeader(line) || isLlamaCSV(line) },
	newParser:  func() parser { return &llamaBench{settings: map[string]bool{}} },
	detectJSON: func(text []byte) bool { return hasKey(text, "build_commit") && hasKey(text, "model_n_params") },
}

var (
	isLlamaCSV   = startsWith("build_commit,build_number,")
	llamaFailure = regexp.MustCompile(`^\w+: error: |^CUDA error: |GGML_ASSERT\(|GGML_ASSERT: `)
	// llamaOldTest is how old versions name pp512.
	llamaOldTest = strings.NewReplacer("pp ", "pp", "tg ", "tg")
)

// llamaColumns has the table's names for the fields of the other formats.
var llamaColumns = map[string]string{
	"model_type": "model", "backends": "backend", "n_gpu_layers": "ngl", "n_threads": "threads", "split_mode": "sm",
	"flash_attn": "fa", "no_kv_offload": "nkvo", "use_mmap": "mmap", "tensor_split": "ts", "devices": "dev",
	"embeddings": "embd", "tensor_buft_overrides": "ot", "model_size": "size", "model_n_params": "params",
}

// isLlamaResult accepts the fields that are no settings.
var isLlamaResult = startsWith("test", "t/s", "avg_", "stddev_", "samples_", "n_prompt", "n_gen", "n_depth")

func isLlamaHeader(line string) bool {
	return strings.HasPrefix(line, "| model ") && strings.HasSuffix(line, " t/s |") && strings.Contains(line, " test ")
}

type llamaBench struct {
	// The open tables. There are two if stderr has another format.
	markdown, csv []string
	// settings are the labels so far.
	settings map[string]bool
}

func (p *llamaBench) line(line string, out *output) {
	switch {
	case llamaFailure.MatchString(line), jobAborted(line):
		out.runFailed(line)
	case isLlamaHeader(line):
		p.markdown = tableCells(line)
		out.running = true
	case isLlamaCSV(line):
		p.csv = csvCells(line)
	case strings.HasPrefix(line, "build: "):
		p.markdown = nil
	case p.markdown != nil && strings.HasPrefix(line, "|") && !isRule(line):
		out.format = markdownFormat
		p.row(p.markdown, tableCells(line), out)
		out.complete()
	case p.csv != nil && strings.HasPrefix(line, `"`) && !strings.Contains(line, `": `):
		out.format = csvFormat
		p.row(p.csv, csvCells(line), out)
	}
}

func (p *llamaBench) row(columns, cells []string, out *output) {
	if len(cells) != len(columns) {
		out.fail(rowCutOff)
		return
	}
	field := func(name string) string {
		if i := slices.Index(columns, name); i >= 0 {
			return cells[i]
		}
		return ""
	}
	test := cmp.Or(llamaOldTest.Replace(field("test")), llamaTest(field("n_prompt"), field("n_gen"), field("n_depth")))
	labels := []string{memberLabel, test}
	for i, column := range columns {
		key := parameterLabel(cmp.Or(llamaColumns[column], column))
		if !isLlamaResult(column) && len(p.settings) < maxText {
			p.settings[key] = true
			labels = append(labels, key, cells[i])
		}
	}
	rate := cmp.Or(firstField(field("t/s")), field("avg_ts"))
	out.addHeadline(ReadMetric("throughput", rate, perSecond), labels...)
}

// llamaTest names a test as the table does.
func llamaTest(prompt, generated, depth string) string {
	var parts []string
	if number(prompt) > 0 {
		parts = append(parts, "pp"+prompt)
	}
	if number(generated) > 0 {
		parts = append(parts, "tg"+generated)
	}
	name := strings.Join(parts, "+")
	if number(depth) > 0 {
		name += " @ d" + depth
	}
	return name
}

func (p *llamaBench) document(text []byte, out *output) error {
	if text[0] == '{' {
		text = slices.Concat([]byte("["), text, []byte("]"))
	}
	// The settings differ from version to version.
	var tests []map[string]json.RawMessage
	if err := json.Unmarshal(text, &tests); err != nil {
		return err
	}
	out.format = jsonFormat
	for _, test := range tests {
		columns := slices.Sorted(maps.Keys(test))
		var cells []string
		for _, column := range columns {
			cells = append(cells, strings.Trim(string(test[column]), `"`))
		}
		p.row(columns, cells, out)
	}
	return nil
}

// end keeps the settings that tell tests apart. Of those that change with the model, it prefers its name.
func (p *llamaBench) end(out *output) {
	out.dropCopies(memberLabel)
	delete(p.settings, "model")
	keys := slices.Concat([]string{"size", "params", "model_filename"}, slices.Sorted(maps.Keys(p.settings)))
	out.dropNeedlessLabels(append(keys, "model")...)
}
