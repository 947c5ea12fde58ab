package tuneadvice

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results"
)

// minRepetitions keep the interval from being wide by chance.
const minRepetitions = 8

// maxRepetitions is the most that `run` accepts.
const maxRepetitions = 1000

// comparisonCommand is a line for the shell that compares the candidate with the defaults in enough pairs.
// Another `tune` would not do: it searches anew, and has only a few closing pairs.
func (a *Advice) comparisonCommand(command []string) string {
	// A map of strings can always be encoded.
	candidate, _ := json.Marshal(a.Candidate)
	// `run` would read standard error too, and `tune` does not.
	measure := `printf "%s\n" "$QUIETBENCH_BUILD" | ` + shellLine(command) + " 2>/dev/null"
	// The forecast gives about an even chance, and the command starts again from no pairs.
	repetitions := min(max(2*(a.Gain.Pairs+a.MorePairs), minRepetitions), maxRepetitions)
	words := []string{"quietbench", "run", "--local", "--repetitions", fmt.Sprint(repetitions)}
	if a.minimize {
		words = append(words, "--minimize")
	}
	return shellLine(append(words,
		"--parser", "none", "--regex", results.UnnamedMetric+`=^\s*([-+.\deE]+)\s*$`,
		"--build", "defaults={}", "--build", "tuned="+string(candidate), measure))
}

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

func shellLine(words []string) string {
	return strings.Join(lo.Map(words, func(word string, _ int) string {
		if plainWord.MatchString(word) {
			return word
		}
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}), " ")
}
