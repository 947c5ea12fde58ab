package lab

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/quietbench/quietbench/test/programs"
)

// All commands share one connection, because a key exchange would be noise in the guest.
// The host key is not checked, since nothing else is on the lab's bridge.
const sshConfig = `HostName %[1]s
User root
IdentityFile %[2]s/key
IdentitiesOnly yes
BatchMode yes
KexAlgorithms curve25519-sha256
StrictHostKeyChecking no
UserKnownHostsFile /dev/null
LogLevel ERROR
ControlMaster auto
ControlPath %[2]s/ssh.sock
ControlPersist yes
`

// configureSSH writes the client's files, and returns its public key.
func (vm *VM) configureSSH(ctx context.Context) ([]byte, error) {
	err := writeFiles(vm.dir, map[string]string{"ssh_config": fmt.Sprintf(sshConfig, vm.IP, vm.dir)})
	if err != nil {
		return nil, err
	}
	keygen, err := programs.Find(ctx, "ssh-keygen")
	if err != nil {
		return nil, err
	}
	key := filepath.Join(vm.dir, "key")
	err = run(exec.CommandContext(ctx, keygen, "-q", "-t", "ed25519", "-N", "", "-f", key))
	if err != nil {
		return nil, err
	}
	return os.ReadFile(key + ".pub")
}

// SSH prepares ssh with the given options, for a root shell in the VM.
// It works outside the lab's namespaces too, through the socket of the shared connection.
func (vm *VM) SSH(ctx context.Context, options ...string) (*exec.Cmd, error) {
	ssh, err := programs.Find(ctx, "ssh")
	if err != nil {
		return nil, err
	}
	args := append([]string{"-F", filepath.Join(vm.dir, "ssh_config"), vm.Name}, options...)
	cmd := exec.CommandContext(ctx, ssh, args...)
	// The shared connection keeps the pipes of a cancelled command open.
	cmd.WaitDelay = 5 * time.Second
	return cmd, nil
}

// Run runs a shell script in the VM as root, up to its first error. It returns the trimmed standard output.
func (vm *VM) Run(ctx context.Context, script string) (string, error) {
	cmd, err := vm.SSH(ctx, "set -e; "+script)
	if err != nil {
		return "", err
	}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("running %q on %s: %w: %s", script, vm.Name, err, &stderr)
	}
	return strings.TrimSpace(string(stdout)), nil
}

// disconnect ends the shared connection, which would not notice that the guest is gone.
func (vm *VM) disconnect() {
	cmd, err := vm.SSH(context.Background(), "-O", "exit")
	if err == nil {
		_ = cmd.Run() // There may be no connection.
	}
}
