package bccsp

import (
	"crypto/x509"
	"fmt"
	"testing"
	"time"
)

func TestChainsAreRememberedOnlyForTheSameQuestion(t *testing.T) {
	root, stranger := issue("root", nil), issue("root", nil)
	device := issue("device", root).certificate
	pool := func(of *member) *x509.CertPool {
		made := x509.NewCertPool()
		made.AddCert(of.certificate)
		return made
	}
	asked := x509.VerifyOptions{Roots: pool(root), CurrentTime: time.Unix(1500, 0)}
	first, _ := Chains(device, asked)
	if second, _ := Chains(device, asked); len(first) != 1 || &second[0] != &first[0] {
		t.Fatal("the chain was not remembered")
	}
	same := func(certificate *x509.Certificate, options x509.VerifyOptions) {
		want, wantError := certificate.Verify(options)
		if got, err := Chains(certificate, options); len(got) != len(want) || fmt.Sprint(err) != fmt.Sprint(wantError) {
			t.Error(got, err, "where Go says", want, wantError)
		}
	}
	for _, change := range []func(*x509.VerifyOptions){
		func(o *x509.VerifyOptions) { o.Roots = pool(stranger) },
		func(o *x509.VerifyOptions) { o.CurrentTime = time.Unix(2500, 0) },
		func(o *x509.VerifyOptions) { o.DNSName = "other" },
		func(o *x509.VerifyOptions) { o.Intermediates = pool(stranger) },
	} {
		same(device, asked)
		other := asked
		change(&other)
		same(device, other)
	}

	// Another certificate in the same slot, and a pool that grows a second chain.
	forged := issue("device", stranger).certificate
	same(device, asked)
	slotOf(forged).Store(slotOf(device).Load())
	same(forged, asked)
	renewed := *root.certificate
	renewed.Raw = append([]byte{0}, renewed.Raw...)
	asked.Roots.AddCert(&renewed)
	if chains, _ := Chains(device, asked); len(chains) != 2 {
		t.Error(len(chains), "chains to two roots")
	}
}
