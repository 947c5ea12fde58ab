package optimizer

import (
	"cmp"
	"encoding/csv"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// table has one measurement for each configuration of a real system that runs.
type table struct {
	name     string
	knobs    []v1alpha1.Knob
	minimize bool
	// rows go from the worst to the best.
	rows     []tableRow
	byValues map[string]tableRow
}

type tableRow struct {
	values []string
	// score is the logarithm of the measurement, signed so that higher is better.
	measurement, score, noise float64
}

func readTables(b *testing.B) []*table {
	// By default, the files lie beside the checkout.
	dir := cmp.Or(os.Getenv("QUIETBENCH_TABLES_DIR"), "../../../../shared/replay/tables")
	paths, _ := filepath.Glob(filepath.Join(dir, "*.csv"))
	if len(paths) == 0 {
		b.Skip("QUIETBENCH_TABLES_DIR has no tables")
	}
	return lo.Map(paths, func(path string, _ int) *table { return readTable(path) })
}

// readTable reads a column for each knob, then time or throughput, and perhaps the relative noise in rsd.
func readTable(path string) *table {
	records := lo.Must(csv.NewReader(strings.NewReader(string(lo.Must(os.ReadFile(path))))).ReadAll())
	header := records[0]
	knobs := max(slices.Index(header, "time"), slices.Index(header, "throughput"))
	t := &table{name: strings.TrimSuffix(filepath.Base(path), ".csv"), minimize: header[knobs] == "time"}
	for _, record := range records[1:] {
		row := tableRow{values: record[:knobs], measurement: lo.Must(strconv.ParseFloat(record[knobs], 64)), noise: 0.02}
		row.score = lo.Ternary(t.minimize, -1.0, 1) * math.Log(row.measurement)
		if i := slices.Index(header, "rsd"); i >= 0 {
			row.noise = lo.Must(strconv.ParseFloat(record[i], 64))
		}
		t.rows = append(t.rows, row)
	}
	slices.SortStableFunc(t.rows, func(a, b tableRow) int { return cmp.Compare(a.score, b.score) })
	t.byValues = lo.KeyBy(t.rows, func(row tableRow) string { return strings.Join(row.values, ",") })
	for j, name := range header[:knobs] {
		values := map[v1alpha1.Text]bool{}
		for _, row := range t.rows {
			values[v1alpha1.Text(row.values[j])] = true
		}
		t.knobs = append(t.knobs, v1alpha1.Knob{Name: name, Values: slices.Sorted(maps.Keys(values))})
	}
	return t
}

// replay is one tuning of a table.
type replay struct {
	*table
	options Options
	runs    uint64
}

// newReplay takes a row of the middle fifth as the defaults, since the tables mark none.
func newReplay(t *table, seed int64) *replay {
	defaults := t.rows[len(t.rows)*2/5+rand.New(rand.NewPCG(uint64(seed), 0)).IntN(len(t.rows)/5)]
	knobs := slices.Clone(t.knobs)
	for j := range knobs {
		knobs[j].Default = v1alpha1.Text(defaults.values[j])
	}
	return &replay{table: t, options: Options{Knobs: knobs, Seed: seed, Minimize: t.minimize}}
}

// complete adds the knobs that are at their defaults.
func (r *replay) complete(settings v1alpha1.Settings) v1alpha1.Settings {
	all := v1alpha1.Settings{}
	for _, k := range r.options.Knobs {
		all[k.Name] = cmp.Or(settings[k.Name], k.Default)
	}
	return all
}

func (r *replay) row(settings v1alpha1.Settings) (tableRow, bool) {
	all := r.complete(settings)
	values := lo.Map(r.knobs, func(k v1alpha1.Knob, _ int) string { return string(all[k.Name]) })
	row, found := r.byValues[strings.Join(values, ",")]
	return row, found
}

func (r *replay) measure(settings v1alpha1.Settings) (Run, error) {
	r.runs++
	row, found := r.row(settings)
	luck := rand.New(rand.NewPCG(uint64(r.options.Seed), r.runs)).NormFloat64()
	return Run{Settings: settings, Value: row.measurement * math.Exp(row.noise*luck), Failed: !found}, nil
}

// regret is the share of the possible gain, in logarithms, that the settings miss. It is at most 2, as for a failure.
func (r *replay) regret(settings v1alpha1.Settings) float64 {
	const worst = 2
	row, found := r.row(settings)
	if !found {
		return worst
	}
	defaults, _ := r.row(nil)
	best := r.rows[len(r.rows)-1].score
	return min(worst, (best-row.score)/(best-defaults.score))
}
