package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
)

// See docs/reference/formats/batch.md.
const (
	batchVersion = 1
	headerSize   = 54
	hashSize     = 24
)

// Rows live in the transactions. The state holds only what is needed to refuse a batch that does
// not extend its stream.
type head struct {
	Next uint64 `json:"next"`
	Hash string `json:"hash"`
}

func (h head) bytes() []byte {
	return append(binary.BigEndian.AppendUint64(nil, h.Next), raw(h.Hash, hashSize)...)
}

// submit extends a stream of the signer's device.
func (c *call) submit() ([]byte, error) {
	device, err := c.activeDevice()
	if err != nil {
		return nil, err
	}
	if len(c.args) != 1 || len(c.args[0]) < headerSize || c.args[0][0] != batchVersion {
		return nil, errBadBatch
	}
	batch := c.args[0]
	stream := hex.EncodeToString(batch[2:18])
	first := binary.BigEndian.Uint64(batch[18:])
	count := uint64(binary.BigEndian.Uint32(batch[26:]))
	if count == 0 || count > math.MaxUint64-first {
		return nil, errBadBatch
	}

	var latest head
	if err := c.load(&latest, "head", device, stream); err != nil {
		return nil, err
	}
	if previous := raw(latest.Hash, hashSize); first != latest.Next ||
		!bytes.Equal(batch[30:headerSize], previous) {
		return nil, fmt.Errorf("OutOfOrder(%d, %x)", latest.Next, previous)
	}
	hash := sha256.Sum256(batch)
	latest = head{first + count, hex.EncodeToString(hash[:hashSize])}
	if err := c.store(latest, "head", device, stream); err != nil {
		return nil, err
	}
	event := slices.Concat(raw(c.id, addressSize), raw(device, idSize), batch[2:30])
	return nil, c.stub.SetEvent("Committed", event)
}

func (c *call) activeDevice() (string, error) {
	signer, err := c.signer()
	if err != nil {
		return "", err
	}
	var key keyRecord
	if err := c.load(&key, "key", signer); err != nil {
		return "", err
	}
	switch key.State {
	case active:
		return key.Device, nil
	case unknown:
		return "", errNotRegistered
	}
	return "", errRevoked
}

// standing is all that a device needs in order to resume: its id, its key's state and the stream's
// head. The key is the caller's, unless an address follows the stream. A retired key sees the head.
func (c *call) standing() ([]byte, error) {
	if len(c.args) < 1 || len(c.args) > 2 {
		return nil, errBadArguments
	}
	stream, err := parseHex(c.args[0], idSize)
	if err != nil {
		return nil, err
	}
	var address string
	if len(c.args) == 2 {
		address, err = parseHex(c.args[1], addressSize)
	} else {
		address, err = c.signer()
	}
	var key keyRecord
	var latest head
	if err == nil {
		err = c.load(&key, "key", address)
	}
	if err == nil {
		err = c.load(&latest, "head", key.Device, stream)
	}
	return slices.Concat(raw(key.Device, idSize), []byte{key.State}, latest.bytes()), err
}
