package lab

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"net"
	"os"
	"path/filepath"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// credentialLifetime outlasts any lab.
const credentialLifetime = 30 * 24 * time.Hour

// KeyPair names the PEM files of a certificate, its key and its issuer.
type KeyPair struct {
	CertFile, KeyFile, CAFile string
}

type authority struct {
	cert *x509.Certificate
	key  *ecdsa.PrivateKey
	file string
}

func newAuthority(dir, name string) (*authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	certificate, err := cert.NewSelfSignedCACert(cert.Config{CommonName: name}, key)
	if err != nil {
		return nil, err
	}
	a := &authority{cert: certificate, key: key, file: filepath.Join(dir, name+".crt")}
	return a, writeCertificate(a.file, certificate.Raw)
}

// issue makes a certificate that is good for a client, and for a server on loopback or on hosts.
func (a *authority) issue(subject pkix.Name, hosts ...string) (KeyPair, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return KeyPair{}, err
	}
	template := &x509.Certificate{
		Subject:     subject,
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().Add(credentialLifetime),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth, x509.ExtKeyUsageServerAuth},
	}
	for _, host := range append([]string{"localhost", "127.0.0.1"}, hosts...) {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, a.cert, key.Public(), a.key)
	if err != nil {
		return KeyPair{}, err
	}
	keyPEM, err := keyutil.MarshalPrivateKeyToPEM(key)
	if err != nil {
		return KeyPair{}, err
	}
	dir, err := os.MkdirTemp(filepath.Dir(a.file), "tls-")
	if err != nil {
		return KeyPair{}, err
	}
	pair := KeyPair{CertFile: filepath.Join(dir, "tls.crt"), KeyFile: filepath.Join(dir, "tls.key"), CAFile: a.file}
	return pair, errors.Join(writeCertificate(pair.CertFile, der), keyutil.WriteKey(pair.KeyFile, keyPEM))
}

func writeCertificate(file string, der []byte) error {
	encoded, err := cert.EncodeCertificates(&x509.Certificate{Raw: der})
	if err != nil {
		return err
	}
	return cert.WriteCert(file, encoded)
}

// IssueCertificate returns tls.crt and tls.key in a directory of their own,
// signed by the cluster's CA for a client, and for a server on loopback or on hosts.
func (c *Cluster) IssueCertificate(commonName string, hosts ...string) (KeyPair, error) {
	return c.ca.issue(pkix.Name{CommonName: commonName}, hosts...)
}

// UserKubeconfig returns the path of a kubeconfig for a user, who has no rights until RBAC gives some.
func (c *Cluster) UserKubeconfig(name string, groups ...string) (string, error) {
	pair, err := c.ca.issue(pkix.Name{CommonName: name, Organization: groups})
	if err != nil {
		return "", err
	}
	return c.writeKubeconfig(&clientcmdapi.AuthInfo{ClientCertificate: pair.CertFile, ClientKey: pair.KeyFile})
}

// ServiceAccountKubeconfig returns the path of a kubeconfig for a service
// account, which it creates if need be. If node is not empty the token is bound
// to that node, and so carries its name as the token of a pod there would.
func (c *Cluster) ServiceAccountKubeconfig(ctx context.Context, namespace, name, node string) (string, error) {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	if err := client.IgnoreAlreadyExists(c.Client.Create(ctx, account)); err != nil {
		return "", err
	}
	request := &authenticationv1.TokenRequest{}
	request.Spec.ExpirationSeconds = new(int64(credentialLifetime.Seconds()))
	if node != "" {
		request.Spec.BoundObjectRef = &authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: "Node", Name: node}
	}
	if err := c.Client.SubResource("token").Create(ctx, account, request); err != nil {
		return "", err
	}
	return c.writeKubeconfig(&clientcmdapi.AuthInfo{Token: request.Status.Token})
}

func (c *Cluster) writeKubeconfig(user *clientcmdapi.AuthInfo) (string, error) {
	file, err := os.CreateTemp(c.Dir, "kubeconfig-")
	if err != nil {
		return "", err
	}
	defer file.Close()
	const name = "lab"
	server := "https://" + net.JoinHostPort(c.network.apiHost, c.network.apiPort)
	return file.Name(), clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: server, CertificateAuthority: c.ca.file}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: user},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}, file.Name())
}

// LoadConfig reads a kubeconfig, and lifts the client's rate limit.
func LoadConfig(kubeconfig string) (*rest.Config, error) {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return nil, err
	}
	config.QPS = -1
	// Programs that pass the configuration on expect it to need no files.
	return config, rest.LoadTLSFiles(config)
}
