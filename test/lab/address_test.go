package lab

import (
	"net"
	"testing"
)

// Without the reservation, a port repeats within a few hundred.
func TestAFreeAddressIsGivenOutOnce(t *testing.T) {
	given := map[string]bool{}
	for range 500 {
		address, err := FreeAddress()
		Check(t, err)
		if given[address] {
			t.Fatalf("%s was given out twice", address)
		}
		given[address] = true
	}
	for address := range given {
		listener, err := net.Listen("tcp", address)
		Check(t, err)
		Check(t, listener.Close())
	}
}
