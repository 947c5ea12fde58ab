package parse

import (
	"regexp"
	"strings"
)

var megatronTool = &tool{
	name:      "megatron",
	detect:    megatronStep,
	newParser: func() parser { return &megatron{} },
}

var (
	megatronStep      = contains("| elapsed time per iteration (")
	megatronIteration = regexp.MustCompile(`iteration +(\d+)/ *(\d+)`)
	// megatronFields has the spellings of Megatron-LM and its forks, the headline first.
	megatronFields = [...]struct{ key, name, unit string }{
		{key: "elapsed time per iteration (ms)", name: "iteration_time", unit: "ms"},
		{key: "elapsed time per iteration (s)", name: "iteration_time", unit: seconds},
		{key: "samples per second", name: "samples", unit: perSecond},
		{key: "TFLOPs", name: "flops_per_gpu", unit: "TFLOP/s"},
		{key: "throughput per GPU (TFLOP/s/GPU)", name: "flops_per_gpu", unit: "TFLOP/s"},
		{key: "tokens-per-second-per-gpu", name: "tokens_per_gpu", unit: perSecond},
		{key: "tokens per gpu per second (tgs)", name: "tokens_per_gpu", unit: perSecond},
	}
)

type megatron struct {
	fields [len(megatronFields)]series
	loss   string
	// step is the last iteration that was logged.
	step float64
}

func (p *megatron) line(line string, out *output) {
	switch {
	case jobAborted(line), strings.Contains(line, "CUDA out of memory"):
		out.runFailed(line)
	case strings.Contains(line, "[after training is done]"), strings.Contains(line, "[exiting program a"):
		out.complete()
	case megatronStep(line) && strings.HasSuffix(line, "|"):
		p.iteration(line, out)
	}
}

func (p *megatron) iteration(line string, out *output) {
	if m := megatronIteration.FindStringSubmatch(line); m != nil {
		step, total := number(m[1]), number(m[2])
		if step < p.step {
			out.begin()
			p.end(out)
		}
		// Only every so many iterations are logged, so the last may not be.
		interval := step - p.step
		anotherIsDue := p.step == 0 || step+interval <= total
		out.running = step < total && anotherIsDue
		p.step = step
	}
	for field := range strings.SplitSeq(line, "|") {
		key, value := keyValue(field, ":")
		for i, known := range megatronFields {
			if key == known.key {
				p.fields[i].add(number(value))
			}
		}
		if key == "lm loss" {
			p.loss = value
		}
	}
}

func (p *megatron) end(out *output) {
	add := out.headline
	for i, known := range megatronFields {
		if len(p.fields[i].values) > 0 {
			add(known.name, p.fields[i].median(), known.unit)
			add = out.add
		}
	}
	if p.loss != "" {
		out.addCost("loss", number(p.loss))
	}
	*p = megatron{}
}
