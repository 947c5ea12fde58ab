package parse

var fmtrainTool = &tool{
	name:      "fmtrain",
	detect:    startsWith("trainloss = "),
	newParser: func() parser { return &fmtrain{} },
}

type fmtrain struct {
	stepTime series
	loss     float64
}

func (p *fmtrain) line(line string, out *output) {
	switch key, value := keyValue(line, "="); {
	case jobAborted(line):
		out.runFailed(line)
	case key == "trainloss":
		p.loss = number(value)
		out.running = true
	case key == "speed":
		p.stepTime.add(number(value))
	case key == "Job Complete!", key == "Training ended.":
		p.end(out)
		out.complete()
	case key == "total_hours":
		out.add("time", number(value), "h")
		out.complete()
	}
}

func (p *fmtrain) end(out *output) {
	if len(p.stepTime.values) > 0 {
		out.headline("step_time", p.stepTime.median(), seconds)
		out.addCost("loss", p.loss)
	}
	*p = fmtrain{}
}
