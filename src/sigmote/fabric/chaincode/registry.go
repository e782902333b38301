package main

import (
	"crypto/ecdh"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/hyperledger/fabric-chaincode-go/v2/shim"
)

const (
	version       = 1
	publicKeySize = 65
)

// One chaincode holds any number of registries, as a chain holds contracts.
type registry struct {
	Version   int    `json:"version"`
	Chaincode string `json:"chaincode"`
	// No transaction of this registry is older than the one that deployed it.
	Transaction string `json:"transaction"`
	Admin       string `json:"admin"`
	NextAdmin   string `json:"next_admin,omitempty"`
}

const (
	unknown = iota
	active
	retired
)

type keyRecord struct {
	Device string `json:"device"`
	State  byte   `json:"state"`
}

// A device's latest key, revoked or not.
type deviceRecord struct {
	Key string `json:"key"`
}

// deploy opens a registry, whose admin is the caller and whose id starts the transaction's.
func deploy(stub shim.ChaincodeStubInterface) ([]byte, error) {
	chaincode, _, err := proposed(stub)
	if err != nil {
		return nil, err
	}
	c := call{stub: stub, id: stub.GetTxID()[:2*addressSize]}
	if err := c.load(&c.registry); err != nil {
		return nil, err
	}
	if c.registry.Version != 0 {
		return nil, errNotAdmin
	}
	c.registry = registry{Version: version, Chaincode: chaincode, Transaction: stub.GetTxID()}
	if c.registry.Admin, err = c.signer(); err != nil {
		return nil, err
	}
	return []byte(c.id), c.store(c.registry)
}

func (c *call) describe() ([]byte, error) {
	return json.Marshal(c.registry)
}

func (c *call) requireSigner(wanted string) error {
	signer, err := c.signer()
	if err == nil && signer != wanted {
		return errNotAdmin
	}
	return err
}

// add registers new devices, from pairs of a device's id and its public key.
func (c *call) add() ([]byte, error) {
	return nil, c.forEachDevice(2, func(device string, latest deviceRecord) error {
		if latest.Key != "" || strings.Trim(device, "0") == "" {
			return badDevice(device)
		}
		return nil
	})
}

// rotate gives known devices, revoked or not, new keys. Their streams go on.
func (c *call) rotate() ([]byte, error) {
	return nil, c.forEachDevice(2, c.retire)
}

// revoke refuses these devices' batches until they are given new keys.
func (c *call) revoke() ([]byte, error) {
	return nil, c.forEachDevice(1, c.retire)
}

// forEachDevice prepares each device named, then activates the key that follows it, if any does.
func (c *call) forEachDevice(stride int, prepare func(string, deviceRecord) error) error {
	if err := c.requireSigner(c.registry.Admin); err != nil {
		return err
	}
	if len(c.args)%stride != 0 {
		return errBadArguments
	}
	// A transaction does not read its own writes, so repeats within it are caught here.
	seen := map[string]bool{}
	for at := 0; at < len(c.args); at += stride {
		device, err := parseHex(c.args[at], idSize)
		if err != nil {
			return err
		}
		if stride == 2 && seen[device] {
			return badDevice(device)
		}
		seen[device] = true
		var latest deviceRecord
		if err := c.load(&latest, "device", device); err != nil {
			return err
		}
		if err = prepare(device, latest); err == nil && stride == 2 {
			err = c.activate(device, c.args[at+1], seen)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A key is never used twice, so a signature names one device for ever.
func (c *call) activate(device string, arg []byte, seen map[string]bool) error {
	digits, err := parseHex(arg, publicKeySize)
	if err != nil {
		return err
	}
	point, err := ecdh.P256().NewPublicKey(raw(digits, publicKeySize))
	if err != nil {
		return errBadKey
	}
	address := addressOf(point.Bytes())
	var key keyRecord
	if err := c.load(&key, "key", address); err != nil {
		return err
	}
	if key.State != unknown || seen[address] {
		return fmt.Errorf("KeyTaken(%s)", address)
	}
	seen[address] = true
	if err := c.store(keyRecord{device, active}, "key", address); err != nil {
		return err
	}
	return c.store(deviceRecord{address}, "device", device)
}

func (c *call) retire(device string, latest deviceRecord) error {
	if latest.Key == "" {
		return badDevice(device)
	}
	return c.store(keyRecord{device, retired}, "key", latest.Key)
}

func badDevice(device string) error {
	return fmt.Errorf("BadDevice(%s)", device)
}

// offerAdmin is the first step of a hand-over. Offering to the zero address withdraws the offer.
func (c *call) offerAdmin() (_ []byte, err error) {
	if err := c.requireSigner(c.registry.Admin); err != nil {
		return nil, err
	}
	if len(c.args) != 1 {
		return nil, errBadArguments
	}
	if c.registry.NextAdmin, err = parseHex(c.args[0], addressSize); err != nil {
		return nil, err
	}
	if strings.Trim(c.registry.NextAdmin, "0") == "" {
		c.registry.NextAdmin = ""
	}
	return nil, c.store(c.registry)
}

// acceptAdmin is the second step, so that a mistyped address cannot orphan the registry.
func (c *call) acceptAdmin() ([]byte, error) {
	if err := c.requireSigner(c.registry.NextAdmin); err != nil {
		return nil, err
	}
	c.registry.Admin, c.registry.NextAdmin = c.registry.NextAdmin, ""
	return nil, c.store(c.registry)
}
