package bccsp

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/pem"
	"runtime"
	"sync"
)

const (
	// Fewer would leave the verifier's lanes empty.
	leastShare = 16
	// The peer looks at no endorsement of a bad transaction, so a flood of them is left to it.
	mostEndorsements = 16
)

// Ahead verifies the signatures in a block's envelopes in full batches, on every core, and has Verify
// answer from those verdicts until forget is called:
//
//	defer sigmote.Ahead(block.Data.Data)()
//
// A verdict is found only by its key, digest and signature. So an envelope that is misread here costs
// time, and changes no answer.
func Ahead(envelopes [][]byte) (forget func()) {
	if !isNative() {
		return func() {}
	}
	shares := runtime.GOMAXPROCS(0)
	if most := 1 + len(envelopes)/leastShare; shares > most {
		shares = most
	}
	block := &verdicts{of: make(map[item]bool, 3*len(envelopes))}
	var working sync.WaitGroup
	for n := 0; n < shares; n++ {
		working.Add(1)
		go func(share [][]byte) {
			defer working.Done()
			block.add(signaturesIn(share))
		}(envelopes[n*len(envelopes)/shares : (n+1)*len(envelopes)/shares])
	}
	working.Wait()
	inHand.Store(block, nil)
	return func() { inHand.Delete(block) }
}

// The verdicts of each block that is being validated, which is one a channel.
var inHand sync.Map

type verdicts struct {
	filling sync.Mutex
	of      map[item]bool
}

func (v *verdicts) add(items []item) {
	if len(items) == 0 {
		return
	}
	found := make([]byte, len(items))
	verifyBatch(found, items)
	v.filling.Lock()
	defer v.filling.Unlock()
	for n := range items {
		v.of[items[n]] = found[n] == 1
	}
}

func recall(it *item) (holds, known bool) {
	inHand.Range(func(block, _ any) bool {
		holds, known = block.(*verdicts).of[*it]
		return !known
	})
	return holds, known
}

// signaturesIn gives the signature of each creator and endorser that has a P-256 key.
func signaturesIn(envelopes [][]byte) []item {
	items := make([]item, 0, 3*len(envelopes))
	keys, hash := map[string][]byte{}, sha256.New()
	add := func(identity, signature, message, suffix []byte) {
		key, seen := keys[string(identity)]
		if !seen {
			key = keyIn(identity)
			keys[string(identity)] = key
		}
		var it item
		if copy(it.publicKey[:], key) == len(it.publicKey) && it.setSignature(signature) {
			hash.Reset()
			hash.Write(message)
			hash.Write(suffix)
			hash.Sum(it.digest[:0])
			items = append(items, it)
		}
	}
	for _, envelope := range envelopes {
		payload := field(envelope, 1)
		// header, signature_header, creator
		add(field(payload, 1, 2, 1), field(envelope, 2), payload, nil)
		// data, actions, payload, action
		action := field(payload, 2, 1, 2, 2)
		response := field(action, 1)
		endorsement, rest := next(action, 2)
		for n := 0; n < mostEndorsements && endorsement != nil; n++ {
			endorser := field(endorsement, 1)
			add(endorser, field(endorsement, 2), response, endorser)
			endorsement, rest = next(rest, 2)
		}
	}
	return items
}

// keyIn gives a SerializedIdentity's certificate from its P-256 point on, or nothing.
func keyIn(identity []byte) []byte {
	certificate, _ := pem.Decode(field(identity, 2))
	if certificate == nil {
		return nil
	}
	_, point, _ := bytes.Cut(certificate.Bytes, []byte(keyPrefix))
	return point
}

// field follows a path of field numbers into a protobuf message.
func field(message []byte, path ...uint64) []byte {
	for _, number := range path {
		message, _ = next(message, number)
	}
	return message
}

// next finds a field among those of a message. It gives up at one that has no length, which the
// messages on our way do not have.
func next(message []byte, number uint64) (found, rest []byte) {
	for {
		tag, tagSize := binary.Uvarint(message)
		if tagSize <= 0 || tag&7 != 2 {
			return nil, nil
		}
		size, sizeSize := binary.Uvarint(message[tagSize:])
		if sizeSize <= 0 || size > uint64(len(message)-tagSize-sizeSize) {
			return nil, nil
		}
		message = message[tagSize+sizeSize:]
		if found, message = message[:size], message[size:]; tag>>3 == number {
			return found, message
		}
	}
}
