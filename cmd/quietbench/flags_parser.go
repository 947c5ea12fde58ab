package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// parserFlags say how to read a log.
type parserFlags struct {
	parser         string
	regexes, paths []string
}

func addParserFlags(cmd *cobra.Command) *parserFlags {
	f := &parserFlags{}
	flags := cmd.Flags()
	flags.StringVar(&f.parser, "parser", "", `tool that wrote the log, as "parse --help" names it (default: detect it)`)
	flags.StringArrayVar(&f.regexes, "regex", nil, "custom metric as NAME[:UNIT]=REGEX, whose first group is the number")
	flags.StringArrayVar(&f.paths, "jsonpath", nil, "custom metric as NAME[:UNIT]=PATH")
	completeWith(cmd, "parser", parse.Names())
	return f
}

// options returns what the flags ask for or, if none is set, the fallback.
func (f *parserFlags) options(fallback parse.Options) (parse.Options, error) {
	options := parse.Options{Parser: f.parser}
	for i, definition := range slices.Concat(f.regexes, f.paths) {
		nameAndUnit, expression, ok := strings.Cut(definition, "=")
		if !ok {
			return options, fmt.Errorf("custom metric %q: write NAME=EXPRESSION or NAME:UNIT=EXPRESSION", definition)
		}
		var metric v1alpha1.CustomMetric
		metric.Name, metric.Unit, _ = strings.Cut(nameAndUnit, ":")
		if i < len(f.regexes) {
			metric.Regex = expression
		} else {
			metric.JSONPath = expression
		}
		options.Custom = append(options.Custom, metric)
	}
	if options.Parser == "" && options.Custom == nil {
		options = fallback
	}
	return options, options.Validate()
}
