package rest

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
)

// Trusting returns a configuration that also trusts the certificates in a PEM file, or nil for the system's alone.
func Trusting(pemFile, host string) (*tls.Config, error) {
	if pemFile == "" {
		return nil, nil
	}
	text, err := os.ReadFile(pemFile)
	if err != nil {
		return nil, fmt.Errorf("reading the certificate: %w", err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("%s holds no certificate in PEM form, which begins -----BEGIN CERTIFICATE-----", pemFile)
	}
	return &tls.Config{
		InsecureSkipVerify: true, //nolint:gosec // VerifyConnection verifies instead.
		VerifyConnection:   func(state tls.ConnectionState) error { return verify(state.PeerCertificates, roots, host) },
	}, nil
}

// verify is the usual verification, but for one case. Appliances often make themselves a certificate that lists no
// host, which could never pass. It is accepted when it is the very certificate that the user chose to trust.
func verify(presented []*x509.Certificate, roots *x509.CertPool, host string) error {
	leaf := presented[0]
	options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
	for _, intermediate := range presented[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	chains, err := leaf.Verify(options)
	if err == nil && (len(chains[0]) > 1 || len(leaf.DNSNames)+len(leaf.IPAddresses) > 0) {
		err = leaf.VerifyHostname(host)
	}
	if err != nil {
		return &tls.CertificateVerificationError{UnverifiedCertificates: presented, Err: err}
	}
	return nil
}

// IsCertificateError reports whether a server was not trusted.
func IsCertificateError(err error) bool {
	return errors.As(err, new(*tls.CertificateVerificationError))
}
