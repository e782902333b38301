// The package against the BCCSP of current Fabric: every answer and error must be the same.
package conformance

import (
	"bytes"
	"crypto/elliptic"
	"fmt"
	"math/rand"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/hyperledger/fabric-lib-go/bccsp"
	"github.com/hyperledger/fabric-lib-go/bccsp/sw"
	"github.com/hyperledger/fabric-lib-go/bccsp/utils"
	sigmote "sigmote/bccsp"
)

type counting struct {
	bccsp.BCCSP
	calls atomic.Int32
}

func (c *counting) Verify(k bccsp.Key, signature, digest []byte, o bccsp.SignerOpts) (bool, error) {
	c.calls.Add(1)
	return c.BCCSP.Verify(k, signature, digest, o)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func spoil(random *rand.Rand, signature, digest []byte) ([]byte, []byte) {
	r, s, _ := utils.UnmarshalECDSASignature(signature)
	switch random.Intn(9) {
	case 0:
		signature[random.Intn(len(signature))] ^= 1 << random.Intn(8)
	case 1:
		signature[random.Intn(6)] = byte(random.Intn(256))
	case 2:
		signature = signature[:random.Intn(len(signature))]
	case 3:
		signature = append(signature, 0) // Fabric takes this.
	case 4:
		signature = must(utils.MarshalECDSASignature(r, s.Sub(elliptic.P256().Params().N, s)))
	case 5:
		signature = must(utils.MarshalECDSASignature(r.Add(r, elliptic.P256().Params().N), s))
	case 6:
		signature = must(utils.MarshalECDSASignature(r, s.SetInt64(int64(random.Intn(3)-1))))
	case 7:
		digest[random.Intn(32)] ^= 1
	case 8:
		digest = bytes.Repeat(digest, random.Intn(3))
	}
	return signature, digest
}

func TestAnswersEqualFabrics(t *testing.T) {
	fabric := must(sw.NewDefaultSecurityLevelWithKeystore(sw.NewDummyKeyStore()))
	usual := &counting{BCCSP: fabric}
	var ours sw.Verifier = sigmote.Wrap[bccsp.Key, bccsp.SignerOpts](usual)
	native := sigmote.Backend() != "go"
	if wanted := os.Getenv("EXPECT_NATIVE"); wanted != "" && wanted != fmt.Sprint(native) {
		t.Fatal("the back end is", sigmote.Backend())
	}
	same := func(key bccsp.Key, signature, digest []byte) bool {
		want, wantError := fabric.Verify(key, signature, digest, nil)
		got, gotError := ours.Verify(key, signature, digest, nil)
		if got != want || fmt.Sprint(gotError) != fmt.Sprint(wantError) {
			t.Errorf("%x: %v, %v; Fabric says %v, %v", signature, got, gotError, want, wantError)
		}
		return got
	}
	each := func(check func(random *rand.Rand, key bccsp.Key, signature, digest []byte)) {
		var all sync.WaitGroup
		for seed := range int64(16) {
			all.Add(1)
			go func() {
				defer all.Done()
				random := rand.New(rand.NewSource(seed))
				secret := must(fabric.KeyGen(&bccsp.ECDSAP256KeyGenOpts{Temporary: true}))
				for range 200 {
					digest := make([]byte, 32)
					random.Read(digest)
					check(random, must(secret.PublicKey()), must(fabric.Sign(secret, digest, nil)), digest)
				}
			}()
		}
		all.Wait()
	}

	each(func(_ *rand.Rand, key bccsp.Key, signature, digest []byte) {
		if !same(key, signature, digest) {
			t.Error("a good signature was refused")
		}
	})
	if (usual.calls.Load() == 0) != native {
		t.Fatal(usual.calls.Load(), "good signatures went to Fabric's code")
	}
	each(func(random *rand.Rand, key bccsp.Key, signature, digest []byte) {
		signature, digest = spoil(random, signature, digest)
		same(key, signature, digest)
	})

	digest := make([]byte, 32)
	p256 := must(fabric.KeyGen(&bccsp.ECDSAP256KeyGenOpts{Temporary: true}))
	p384 := must(fabric.KeyGen(&bccsp.ECDSAP384KeyGenOpts{Temporary: true}))
	aes := must(fabric.KeyGen(&bccsp.AES256KeyGenOpts{Temporary: true}))
	for _, signer := range []bccsp.Key{p256, p384} {
		for _, key := range []bccsp.Key{nil, p256, p384, must(p384.PublicKey()), aes} {
			same(key, must(fabric.Sign(signer, digest, nil)), digest)
		}
	}
}
