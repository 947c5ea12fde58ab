// Package report draws results as one HTML file.
//
// The page has no script and loads nothing, so it can be mailed or attached to
// a CI run. All text passes through html/template, and so stays text.
package report

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"time"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/format"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

//go:embed page.html fleet.html tuning.html style.css
var files embed.FS

var pageTemplate = template.Must(template.New("page.html").
	Funcs(template.FuncMap{"count": humanize.Count}).ParseFS(files, "*.html", "style.css"))

// maxFlagged bounds the list of runs that do not count. The rest are counted.
const maxFlagged = 200

type page struct {
	Name, Headline string
	Verdict        results.Verdict
	Period         string
	Facts          []fact
	// Gate is empty without limits.
	Gate string
	// Summary is the table of all results. It has no header if each scenario has only one.
	Summary summary
	// Fleet is nil unless the runs are there to judge their nodes. It then takes the place of Nodes.
	Fleet *fleetTable

	Groups                  []group
	Steps                   *steps
	Candidates              []candidate
	Curves, History, Tuning []chart
	Nodes                   nodeTable
	Flagged                 []*results.RunRecord
	MoreFlagged             int
	Provenance              provenance
}

type summary struct {
	Header []string
	Rows   [][]string
	Notes  []string
}

func newSummary(doc *results.Document) summary {
	var s summary
	isInFleetTable := doc.IsFleet() && len(doc.Comparisons()) == 0
	if len(doc.MoreResults) > 0 && !isInFleetTable {
		s.Header, s.Rows, s.Notes = format.ResultCells(doc)
	}
	s.Notes = append(s.Notes, doc.Notes()...)
	return s
}

type fact struct {
	Count int
	Label string
}

// Write draws the report.
func Write(w io.Writer, doc *results.Document) error {
	p := page{
		Name:       doc.Name,
		Period:     period(doc.Runs),
		Summary:    newSummary(doc),
		Groups:     groups(doc),
		Curves:     slices.Concat(parameterCurves(doc), sizeCurves(doc)),
		History:    buildCurves(doc),
		Steps:      newSteps(doc),
		Candidates: candidates(doc),
		Tuning:     tuningProgress(doc),
		Provenance: newProvenance(doc),
	}
	p.Headline, p.Verdict = doc.Headline()
	if doc.Gated() {
		status, reason := doc.Gate()
		p.Gate = fmt.Sprintf("Gate %s: %s.", status, reason)
	}
	var variants, counted, superseded, unfinished int
	for _, s := range doc.Scenarios {
		for _, v := range s.Variants {
			variants++
			counted += v.Runs
		}
	}
	for i := range doc.Runs {
		switch r := &doc.Runs[i]; {
		case r.Reason == results.ReasonNodeLeftOut:
			// It is no run, and its node has a row.
		case r.Superseded:
			superseded++
		case r.Outcome == "":
			unfinished++
		case r.Outcome != v1alpha1.OutcomeSucceeded:
			p.Flagged = append(p.Flagged, r)
		}
	}
	if fleet := doc.Fleet(); fleet != nil {
		p.Fleet = newFleetTable(fleet)
		// Without a comparison, a group would only pool the nodes that the table tells apart.
		p.Groups = slices.DeleteFunc(p.Groups, func(g group) bool { return !g.Compared })
		p.Facts = append(fleetFacts(fleet), fact{counted, "Runs counted"})
	} else {
		p.Nodes = newNodeTable(doc)
		p.Facts = []fact{{variants, "Variants"}, {counted, "Runs counted"}, {len(p.Provenance.Nodes), "Nodes"}}
	}
	p.Facts = append(p.Facts,
		fact{len(p.Flagged), "Left out"}, fact{unfinished, "Unfinished"}, fact{superseded, "Superseded"})
	p.Facts = slices.DeleteFunc(p.Facts, func(f fact) bool { return f.Count == 0 })
	if len(p.Flagged) > maxFlagged {
		p.MoreFlagged = len(p.Flagged) - maxFlagged
		p.Flagged = p.Flagged[:maxFlagged]
	}
	return pageTemplate.Execute(w, p)
}

func period(runs []results.RunRecord) string {
	var times []time.Time
	for _, r := range runs {
		if r.StartTime != nil && r.EndTime != nil {
			times = append(times, r.StartTime.UTC(), r.EndTime.UTC())
		}
	}
	if len(times) == 0 {
		return ""
	}
	const day, clock = "2 Jan 2006, ", "15:04"
	first, last := slices.MinFunc(times, time.Time.Compare), slices.MaxFunc(times, time.Time.Compare)
	if first.Format(day) == last.Format(day) {
		return first.Format(day+clock) + " to " + last.Format(clock) + " UTC"
	}
	return first.Format(day+clock) + " to " + last.Format(day+clock) + " UTC"
}
