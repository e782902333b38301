package bccsp

import (
	"bytes"
	"crypto/x509"
	"hash/maphash"
	"reflect"
	"sync/atomic"
)

// Chains gives the answer of certificate.Verify, which the caller must not change. Fabric asks three
// times or more about each new identity, and every time Go would check the CA's signature again.
func Chains(certificate *x509.Certificate, options x509.VerifyOptions) ([][]*x509.Certificate, error) {
	// Without these the answer depends on the system's CAs, or on its clock.
	if options.Roots == nil || options.CurrentTime.IsZero() {
		return certificate.Verify(options)
	}
	slot := slotOf(certificate)
	if last := slot.Load(); last != nil && last.answers(certificate, options) {
		return last.chains, nil
	}
	chains, err := certificate.Verify(options)
	if err == nil {
		// Copies, since a pool may grow.
		options.Roots = options.Roots.Clone()
		if options.Intermediates != nil {
			options.Intermediates = options.Intermediates.Clone()
		}
		slot.Store(&verified{options, chains})
	}
	return chains, err
}

// These only bridge the questions about one identity. Fabric's own cache keeps it afterwards.
var (
	recent [1024]atomic.Pointer[verified]
	seed   = maphash.MakeSeed()
)

func slotOf(certificate *x509.Certificate) *atomic.Pointer[verified] {
	return &recent[maphash.Bytes(seed, certificate.Raw)%uint64(len(recent))]
}

type verified struct {
	options x509.VerifyOptions
	chains  [][]*x509.Certificate
}

func (v *verified) answers(certificate *x509.Certificate, options x509.VerifyOptions) bool {
	own := v.options
	if !bytes.Equal(v.chains[0][0].Raw, certificate.Raw) ||
		!own.Roots.Equal(options.Roots) || !own.Intermediates.Equal(options.Intermediates) {
		return false
	}
	own.Roots, own.Intermediates = options.Roots, options.Intermediates
	return reflect.DeepEqual(own, options)
}
