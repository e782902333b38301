package bccsp

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/binary"
	"encoding/pem"
	"errors"
	"math/big"
	seeded "math/rand"
	"testing"
	"time"
)

type member struct {
	key         *ecdsa.PrivateKey
	certificate *x509.Certificate
}

// issue makes a CA when there is no issuer.
func issue(name string, issuer *member) *member {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	draft := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: name},
		NotBefore: time.Unix(1000, 0), NotAfter: time.Unix(2000, 0),
		IsCA: issuer == nil, BasicConstraintsValid: true,
	}
	if issuer == nil {
		issuer = &member{key, draft}
	}
	der, _ := x509.CreateCertificate(rand.Reader, draft, issuer.certificate, &key.PublicKey, issuer.key)
	certificate, _ := x509.ParseCertificate(der)
	return &member{key, certificate}
}

func (m *member) identity() []byte {
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: m.certificate.Raw})
	return pair([]byte("Org"), text)
}

func (m *member) sign(message []byte) signed {
	digest, order := sha256.Sum256(message), elliptic.P256().Params().N
	r, s, _ := ecdsa.Sign(rand.Reader, m.key, digest[:])
	if other := new(big.Int).Sub(order, s); other.Cmp(s) < 0 {
		s = other
	}
	der, _ := asn1.Marshal([]*big.Int{r, s})
	return signed{m.certificate, der, digest[:]}
}

type signed struct {
	by                *x509.Certificate
	signature, digest []byte
}

var errUsual = errors.New("left to Fabric")

type usual struct{}

func (usual) Verify(Key, []byte, []byte, any) (bool, error) { return false, errUsual }

func (s signed) verify() (bool, error) {
	return VerifyFor[Key, any](s.by, usual{}, nil, s.signature, s.digest, nil)
}

// pair makes a message with a field 1, and any number of fields 2.
func pair(first []byte, seconds ...[]byte) (message []byte) {
	tag := byte(1<<3 | 2)
	for _, value := range append([][]byte{first}, seconds...) {
		message = append(binary.AppendUvarint(append(message, tag), uint64(len(value))), value...)
		tag = 2<<3 | 2
	}
	return message
}

// transaction has a creator's signature, a good endorsement and a wrong one.
func transaction(creator, endorser *member, response string) ([]byte, [3]signed) {
	good := endorser.sign(append([]byte(response), endorser.identity()...))
	wrong := signed{good.by, endorser.sign(nil).signature, good.digest}
	action := pair([]byte(response),
		pair(endorser.identity(), good.signature), pair(endorser.identity(), wrong.signature))
	payload := pair(pair(nil, pair(creator.identity())), pair(pair(nil, pair(nil, action))))
	own := creator.sign(payload)
	return pair(payload, own.signature), [3]signed{own, good, wrong}
}

func TestABlockIsVerifiedAheadAndThenForgotten(t *testing.T) {
	endorser := issue("endorser", nil)
	var envelopes [][]byte
	var signatures [][3]signed
	for n := 0; n < 50; n++ {
		envelope, own := transaction(issue("creator", nil), endorser, string(rune('A'+n)))
		envelopes, signatures = append(envelopes, envelope), append(signatures, own)
	}
	forget := Ahead(envelopes)
	if !isNative() {
		if _, err := signatures[0][0].verify(); err != errUsual {
			t.Fatal("without the library, Fabric must verify")
		}
		return
	}
	defer Ahead(envelopes[:1])() // Another channel's
	again := countFromNow(t)
	check := func(want bool, s signed) {
		if got, err := s.verify(); got != want || err != nil {
			t.Fatal(got, err, "for", s.signature)
		}
	}
	for _, own := range signatures {
		check(true, own[0])
		check(true, own[1])
		check(false, own[2])
	}
	if *again != 0 {
		t.Fatal(*again, "signatures were verified again")
	}
	own := signatures[1]
	check(false, signed{own[1].by, own[0].signature, own[0].digest})
	check(false, signed{own[0].by, own[0].signature, own[1].digest})
	forget()
	check(true, own[0])
	if *again != 3 {
		t.Fatal(*again, "of 3 unknown signatures were verified")
	}
}

// countFromNow counts the signatures that go through the gatherer.
func countFromNow(t *testing.T) *int {
	count := new(int)
	shared().run = func(verdicts []byte, items []item) {
		*count += len(items)
		verifyBatch(verdicts, items)
	}
	t.Cleanup(func() { shared().run = verifyBatch })
	return count
}

func TestDamagedEnvelopesAreReadWithinBounds(t *testing.T) {
	one := issue("one", nil)
	envelope, _ := transaction(one, one, "response")
	random := seeded.New(seeded.NewSource(1))
	for n := 0; n < 20000; n++ {
		damaged := bytes.Clone(envelope)
		copy(damaged[random.Intn(len(damaged)):], bytes.Repeat([]byte{byte(random.Int())}, 1+n%12))
		if found := signaturesIn([][]byte{damaged[:len(damaged)-n%2*random.Intn(99)], nil}); len(found) > 3 {
			t.Fatal(len(found), "signatures in", damaged)
		}
	}
	flood := make([][]byte, 1000)
	endorsement := pair(one.identity(), one.sign(nil).signature)
	for n := range flood {
		flood[n] = endorsement
	}
	payload := pair(nil, pair(pair(nil, pair(nil, pair(nil, flood...)))))
	if found := signaturesIn([][]byte{pair(payload)}); len(found) != mostEndorsements {
		t.Fatal(len(found), "endorsements of a flood")
	}
}
