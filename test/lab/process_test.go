package lab

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// A second lab runs in a process of its own, which is killed.
func TestAKilledLabLeavesNothing(t *testing.T) {
	if os.Getenv(victimEnv) != "" {
		c := New(t, Options{NoControllerManager: true, NoCRDs: true})
		fmt.Println("lab", c.Dir, strings.TrimPrefix(c.Config.Host, "https://"))
		<-c.APIServer.Done()
		return
	}
	victim := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	victim.Env = append(os.Environ(), victimEnv+"=1")
	out, err := victim.StdoutPipe()
	Check(t, err)
	Check(t, victim.Start())
	t.Cleanup(func() { _ = victim.Process.Kill() })
	var dir, address string
	if _, err := fmt.Fscanf(bufio.NewReader(out), "lab %s %s", &dir, &address); err != nil {
		Check(t, victim.Wait())
		t.Skip("no lab can run on this machine")
	}
	sweep()
	if !exists(dir) {
		t.Error("a living lab was swept")
	}

	Check(t, victim.Process.Kill())
	_ = victim.Wait()
	Check(t, Await(t.Context(), func(context.Context) error {
		if connection, err := net.Dial("tcp", address); err == nil {
			connection.Close()
			return errors.New("the API server still listens")
		}
		sweep()
		if exists(dir) {
			return errors.New("the directory is left")
		}
		return nil
	}))
}
