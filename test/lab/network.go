package lab

import (
	"context"
	"net"
)

type network struct {
	apiHost, apiPort string
	serviceCIDR      string
	bridge           string
}

func (c *Cluster) newNetwork(context.Context) (network, error) {
	address, err := FreeAddress()
	if err != nil {
		return network{}, err
	}
	host, port, err := net.SplitHostPort(address)
	return network{apiHost: host, apiPort: port, serviceCIDR: "198.19.0.0/24"}, err
}
