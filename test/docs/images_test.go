package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

func TestImagesArePinnedByVersion(t *testing.T) {
	image := regexp.MustCompile(`image: (docker\.io/[^\s,\]]+)`)
	pinned := regexp.MustCompile(`:(v?\d+\.\d|\{\{)`)
	examples, _ := filepath.Glob("../../examples/*.yaml")
	pages, _ := filepath.Glob("../../docs/*.md")
	seen := 0
	for _, path := range append(examples, pages...) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range image.FindAllStringSubmatch(string(text), -1) {
			seen++
			if !pinned.MatchString(match[1]) {
				t.Errorf("%s uses %s", path, match[1])
			}
		}
	}
	if seen == 0 {
		t.Error("no image was found")
	}
}
