package tuneadvice

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results"
)

// minRepetitions give an interval even if the values do not vary.
const minRepetitions = 5

// comparisonCommand is a line for the shell that compares the candidate with the defaults in enough pairs.
// Another `tune` would not do: it searches anew, and has only a few closing pairs.
func (a *Advice) comparisonCommand(command []string) string {
	// A map of strings can always be encoded.
	candidate, _ := json.Marshal(a.Candidate)
	// `run` would read standard error too, and `tune` does not.
	measure := `printf "%s\n" "$QUIETBENCH_BUILD" | ` + shellLine(command) + " 2>/dev/null"
	repetitions := max(a.Gain.Pairs+a.MorePairs, minRepetitions)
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
