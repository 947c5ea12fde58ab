package main

import (
	_ "embed"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed print_commands.go.txt
var printCommands []byte

// commandsOf lists the commands and flags of the checkout in source. Package main
// cannot be imported, so it is built with one more file, which prints them and exits.
func commandsOf(source string) (items, error) {
	mainDir, err := filepath.Abs(filepath.Join(source, "cmd", "quietbench"))
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "surface-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)

	added := filepath.Join(scratch, "added.go")
	if err := os.WriteFile(added, printCommands, 0o600); err != nil {
		return nil, err
	}
	overlay, err := json.Marshal(struct{ Replace map[string]string }{
		Replace: map[string]string{filepath.Join(mainDir, "zz_print_commands.go"): added},
	})
	if err != nil {
		return nil, err
	}
	overlayFile := filepath.Join(scratch, "overlay.json")
	if err := os.WriteFile(overlayFile, overlay, 0o600); err != nil {
		return nil, err
	}
	binary := filepath.Join(scratch, "quietbench")
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-overlay", overlayFile, "-o", binary)
	build.Dir = mainDir
	if _, err := output(build); err != nil {
		return nil, err
	}

	list := exec.Command(binary)
	// Defaults that come from the environment must be the same on every machine.
	list.Env = []string{"HOME=~"}
	text, err := output(list)
	if err != nil {
		return nil, err
	}
	return parseItems(text), nil
}
