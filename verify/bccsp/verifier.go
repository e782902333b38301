// Package bccsp gives Fabric's BCCSP a faster Verify, over sigmote's batch verifier. Ahead and
// Chains spare a peer more work; install.py puts all three into its source.
//
// It imports nothing of Fabric, whose BCCSP types have moved between modules, and so fits any
// version:
//
//	fast := sigmote.Wrap[bccsp.Key, bccsp.SignerOpts](usual)
package bccsp

import (
	"bytes"
	"crypto/x509"
	"sync"
	"time"
)

// Key is the part of bccsp.Key that Verify needs.
type Key interface {
	Bytes() ([]byte, error)
	Symmetric() bool
	Private() bool
}

// Verifier is Fabric's sw.Verifier, and the Verify method of its bccsp.BCCSP.
type Verifier[K Key, O any] interface {
	Verify(key K, signature, digest []byte, opts O) (bool, error)
}

// Options bound a batch. A call waits only while other goroutines are ready to run, never on a
// timer, so a lone call is verified at once.
type Options struct {
	MaxBatch int
	MaxDelay time.Duration // The call that finds a batch older than this closes it.
}

// Defaults are the options of Wrap.
var Defaults = Options{MaxBatch: 256, MaxDelay: 2 * time.Millisecond}

// A peer makes many providers, and they all see the same keys.
var shared = sync.OnceValue(func() *gatherer { return newGatherer(Defaults) })

// Wrap returns a Verify that gives the answers of usual. It takes the well-formed P-256 signatures
// with a low s. All else goes to usual, so that errors and oddities stay Fabric's own.
func Wrap[K Key, O any](usual Verifier[K, O]) Verifier[K, O] {
	return wrap(usual, shared())
}

// WrapWith is Wrap with options, whose calls are gathered apart from all others.
func WrapWith[K Key, O any](usual Verifier[K, O], options Options) Verifier[K, O] {
	return wrap(usual, newGatherer(options))
}

func wrap[K Key, O any](usual Verifier[K, O], batches *gatherer) Verifier[K, O] {
	if !isNative() {
		return usual
	}
	return &wrapped[K, O]{usual, batches}
}

var isNative = sync.OnceValue(func() bool { return Backend() != "go" })

type wrapped[K Key, O any] struct {
	usual   Verifier[K, O]
	batches *gatherer
}

func (w *wrapped[K, O]) Verify(key K, signature, digest []byte, opts O) (bool, error) {
	if any(key) != nil && !key.Symmetric() && !key.Private() {
		if encoded, err := key.Bytes(); err == nil {
			if holds, taken := take(w.batches, encoded, signature, digest); taken {
				return holds, nil
			}
		}
	}
	return w.usual.Verify(key, signature, digest, opts)
}

// VerifyFor is Wrap(usual).Verify for a certificate's key, which it need not encode again.
func VerifyFor[K Key, O any](
	certificate *x509.Certificate, usual Verifier[K, O], key K, signature, digest []byte, opts O,
) (bool, error) {
	if isNative() {
		if holds, taken := take(shared(), certificate.RawSubjectPublicKeyInfo, signature, digest); taken {
			return holds, nil
		}
	}
	return usual.Verify(key, signature, digest, opts)
}

func take(batches *gatherer, key, signature, digest []byte) (holds, taken bool) {
	var it item
	if len(digest) != len(it.digest) || !it.setSignature(signature) || !it.setKey(key) {
		return false, false
	}
	copy(it.digest[:], digest)
	if holds, known := recall(&it); known {
		return holds, true
	}
	return batches.verify(&it), true
}

// item is laid out as sigmote_verify_item.
type item struct {
	publicKey [65]byte
	digest    [32]byte
	signature [64]byte
}

const (
	// A SubjectPublicKeyInfo on P-256, up to its point.
	keyPrefix = "\x30\x59\x30\x13\x06\x07\x2a\x86\x48\xce\x3d\x02\x01" +
		"\x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07\x03\x42\x00"
	halfOrder = "\x7f\xff\xff\xff\x80\x00\x00\x00\x7f\xff\xff\xff\xff\xff\xff\xff" +
		"\xde\x73\x7d\x56\xd3\x8b\xcf\x42\x79\xdc\xe5\x61\x7e\x31\x92\xa8"
)

func (it *item) setKey(encoded []byte) bool {
	point, isP256 := bytes.CutPrefix(encoded, []byte(keyPrefix))
	copy(it.publicKey[:], point)
	return isP256 && len(point) == len(it.publicKey)
}

func (it *item) setSignature(der []byte) bool {
	if len(der) < 2 || der[0] != 0x30 || int(der[1]) != len(der)-2 {
		return false
	}
	rest, hasR := positive(it.signature[:32], der[2:])
	rest, hasS := positive(it.signature[32:], rest)
	return hasR && hasS && len(rest) == 0 && string(it.signature[32:]) <= halfOrder
}

// positive reads a DER integer above zero, in its shortest form, into the end of out.
func positive(out, der []byte) (rest []byte, ok bool) {
	if len(der) < 3 || der[0] != 2 || der[1] == 0 || int(der[1]) > len(der)-2 || der[2] >= 0x80 {
		return nil, false
	}
	digits, rest := der[2:2+int(der[1])], der[2+int(der[1]):]
	if digits[0] == 0 {
		if digits = digits[1:]; len(digits) == 0 || digits[0] < 0x80 {
			return nil, false
		}
	}
	if len(digits) > len(out) {
		return nil, false
	}
	copy(out[len(out)-len(digits):], digits)
	return rest, true
}
