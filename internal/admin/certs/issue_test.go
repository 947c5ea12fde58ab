package certs

import (
	"bytes"
	"crypto/x509"
	"maps"
	"testing"
	"time"
)

const day = 24 * time.Hour

var (
	start  = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	wanted = Wanted{Host: "quietbench.ns.svc", Scheduler: "scheduler", Lifetime: 10 * day}
)

func mustRenew(t *testing.T, current files, wanted Wanted, now time.Time) files {
	t.Helper()
	next, err := renew(current, wanted, now)
	if err != nil {
		t.Fatal(err)
	}
	return next
}

func verify(holder, truster files, name string, options x509.VerifyOptions) error {
	options.Roots = x509.NewCertPool()
	options.Roots.AppendCertsFromPEM(truster["ca.crt"])
	_, err := holder.pair(name).Leaf.Verify(options)
	return err
}

func TestPeersOnEitherSideOfARenewalTrustEachOther(t *testing.T) {
	old := mustRenew(t, nil, wanted, start)
	renewals := map[string]int{}
	for now := start; now.Before(start.Add(250 * day)); now = now.Add(day) {
		next := mustRenew(t, old, wanted, now)
		for _, sides := range [][2]files{{old, next}, {next, old}} {
			for name, options := range map[string]x509.VerifyOptions{
				"tls":       {CurrentTime: now, DNSName: wanted.Host},
				"scheduler": {CurrentTime: now, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}},
			} {
				if err := verify(sides[0], sides[1], name, options); err != nil {
					t.Fatalf("%s on %v: %v", name, now, err)
				}
			}
		}
		for name := range next {
			if !bytes.Equal(old[name], next[name]) {
				renewals[name]++
			}
		}
		old = next
	}
	if want := (map[string]int{"ca.crt": 4, "tls.crt": 49, "tls.key": 49, "scheduler.crt": 49, "scheduler.key": 49}); !maps.Equal(renewals, want) {
		t.Errorf("renewed %v, not %v", renewals, want)
	}
}

func TestWhatIsBrokenOrChangedIsReplaced(t *testing.T) {
	first := mustRenew(t, nil, wanted, start)
	for name := range first {
		broken := maps.Clone(first)
		broken[name] = []byte("rubbish")
		mended := mustRenew(t, broken, wanted, start)
		if err := verify(mended, mended, "tls", x509.VerifyOptions{CurrentTime: start}); err != nil || mended.pair("scheduler") == nil {
			t.Errorf("with a broken %s: %v", name, err)
		}
	}
	renamed := mustRenew(t, first, Wanted{Host: "elsewhere", Scheduler: "other", Lifetime: wanted.Lifetime}, start)
	if renamed.pair("tls").Leaf.VerifyHostname("elsewhere") != nil || renamed.pair("scheduler").Leaf.Subject.CommonName != "other" {
		t.Error("new names did not reach the certificates")
	}
	if verify(first, first, "tls", x509.VerifyOptions{CurrentTime: start, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}) == nil {
		t.Error("the server's certificate passes as a client's")
	}
}
