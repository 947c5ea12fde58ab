package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"maps"
	"slices"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

const (
	// authorityFactor is how many times longer than its certificates the authority lasts.
	authorityFactor = 10
	clockSkew       = time.Hour
)

// Wanted describes the certificates.
type Wanted struct {
	// Host is the servers' name, and Scheduler the common name of their one client.
	Host, Scheduler string
	Lifetime        time.Duration
}

// files maps NAME.crt and NAME.key to PEM, as a Secret does.
type files map[string][]byte

// renew replaces each certificate that is missing, broken, not as wanted, or past half of its lifetime.
// The authority keeps its key, so its old and new certificates verify the same
// servers and clients, and it does not matter who learns of a renewal first.
func renew(current files, wanted Wanted, now time.Time) (files, error) {
	next := files{}
	maps.Copy(next, current)
	if lifetime := authorityFactor * wanted.Lifetime; !fresh(next.pair("ca"), lifetime, now) {
		template := &x509.Certificate{
			Subject:               pkix.Name{CommonName: "quietbench-ca"},
			KeyUsage:              x509.KeyUsageCertSign,
			IsCA:                  true,
			BasicConstraintsValid: true,
		}
		if err := next.issue("ca", template, lifetime, now); err != nil {
			return nil, err
		}
	}
	authority := next.pair("ca")
	for name, template := range wanted.templates() {
		if old := next.pair(name); fresh(old, wanted.Lifetime, now) && matches(old.Leaf, template, authority.Leaf) {
			continue
		}
		if err := next.issue(name, template, wanted.Lifetime, now); err != nil {
			return nil, err
		}
	}
	return next, nil
}

// templates describes the servers' certificate and the scheduler's, by the names of their files.
func (w Wanted) templates() map[string]*x509.Certificate {
	return map[string]*x509.Certificate{
		"tls": {
			DNSNames:    []string{w.Host},
			KeyUsage:    x509.KeyUsageDigitalSignature,
			ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		},
		"scheduler": {
			Subject:     pkix.Name{CommonName: w.Scheduler},
			KeyUsage:    x509.KeyUsageDigitalSignature,
			ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
		},
	}
}

// matches reports whether a certificate has the template's names, and is signed by the authority.
func matches(certificate, template, authority *x509.Certificate) bool {
	return certificate.Subject.CommonName == template.Subject.CommonName &&
		slices.Equal(certificate.DNSNames, template.DNSNames) &&
		certificate.CheckSignatureFrom(authority) == nil
}

func fresh(pair *tls.Certificate, lifetime time.Duration, now time.Time) bool {
	return pair != nil && pair.Leaf.NotAfter.Sub(now) > lifetime/2
}

// pair is nil unless the certificate and its key can be used.
func (f files) pair(name string) *tls.Certificate {
	pair, err := tls.X509KeyPair(f[name+".crt"], f[name+".key"])
	if _, isECDSA := pair.PrivateKey.(*ecdsa.PrivateKey); err != nil || !isECDSA {
		return nil
	}
	return &pair
}

// issue signs with the authority's key. A first authority has none, and signs itself.
func (f files) issue(name string, template *x509.Certificate, lifetime time.Duration, now time.Time) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	parent, signer := template, key
	if authority := f.pair("ca"); authority != nil {
		parent, signer = authority.Leaf, authority.PrivateKey.(*ecdsa.PrivateKey)
	}
	if template.IsCA {
		key = signer
	}
	template.NotBefore, template.NotAfter = now.Add(-clockSkew), now.Add(lifetime)
	der, err := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), signer)
	if err != nil {
		return err
	}
	if f[name+".crt"], err = cert.EncodeCertificates(&x509.Certificate{Raw: der}); err != nil {
		return err
	}
	f[name+".key"], err = keyutil.MarshalPrivateKeyToPEM(key)
	return err
}
