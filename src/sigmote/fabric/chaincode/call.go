package main

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hyperledger/fabric-chaincode-go/v2/pkg/cid"
	"github.com/hyperledger/fabric-chaincode-go/v2/shim"
	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"golang.org/x/crypto/sha3"
	"google.golang.org/protobuf/proto"
)

const (
	addressSize = 20
	idSize      = 16
)

// Clients find these names in a peer's message. Most are the Ethereum contract's.
var (
	errNotRegistered = errors.New("NotRegistered()")
	errRevoked       = errors.New("Revoked()")
	errBadBatch      = errors.New("BadBatch()")
	errNotAdmin      = errors.New("NotAdmin()")
	errNoRegistry    = errors.New("NoRegistry()")
	errNotDirect     = errors.New("NotDirect()")
	errBadKey        = errors.New("BadKey()")
	errBadArguments  = errors.New("BadArguments()")
)

type readings struct{}

// One invocation of one registry.
type call struct {
	stub     shim.ChaincodeStubInterface
	id       string
	registry registry
	args     [][]byte // those after the function and the registry's id
}

var functions = map[string]func(*call) ([]byte, error){
	"submit":      (*call).submit,
	"standing":    (*call).standing,
	"add":         (*call).add,
	"rotate":      (*call).rotate,
	"revoke":      (*call).revoke,
	"offerAdmin":  (*call).offerAdmin,
	"acceptAdmin": (*call).acceptAdmin,
	"describe":    (*call).describe,
}

func (readings) Init(shim.ChaincodeStubInterface) *peer.Response {
	return shim.Success(nil)
}

func (readings) Invoke(stub shim.ChaincodeStubInterface) *peer.Response {
	result, err := dispatch(stub)
	if err != nil {
		return shim.Error(err.Error())
	}
	return shim.Success(result)
}

func dispatch(stub shim.ChaincodeStubInterface) ([]byte, error) {
	args := stub.GetArgs()
	if len(args) == 1 && string(args[0]) == "deploy" {
		return deploy(stub)
	}
	if len(args) < 2 || functions[string(args[0])] == nil {
		return nil, errBadArguments
	}
	id, err := parseHex(args[1], addressSize)
	if err != nil {
		return nil, err
	}
	c := &call{stub: stub, id: id, args: args[2:]}
	if err := c.load(&c.registry); err != nil {
		return nil, err
	}
	if c.registry.Version == 0 {
		return nil, errNoRegistry
	}
	return functions[string(args[0])](c)
}

// load leaves value as it is when the state has none.
func (c *call) load(value any, path ...string) error {
	stored, err := c.stub.GetState(c.stateKey(path))
	if err != nil || len(stored) == 0 {
		return err
	}
	return json.Unmarshal(stored, value)
}

func (c *call) store(value any, path ...string) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return c.stub.PutState(c.stateKey(path), encoded)
}

func (c *call) stateKey(path []string) string {
	return strings.Join(append([]string{c.id}, path...), "/")
}

// signer is the address of the key that signed this very call. Another chaincode can call this one
// in its client's name with arguments of its own, which no signature would cover: that is refused.
func (c *call) signer() (string, error) {
	chaincode, args, err := proposed(c.stub)
	if err != nil {
		return "", err
	}
	if chaincode != c.registry.Chaincode || !slices.EqualFunc(args, c.stub.GetArgs(), bytes.Equal) {
		return "", errNotDirect
	}
	certificate, err := cid.GetX509Certificate(c.stub)
	if err != nil || certificate == nil {
		return "", errBadKey
	}
	key, ok := certificate.PublicKey.(*ecdsa.PublicKey)
	if !ok || key.Curve != elliptic.P256() {
		return "", errBadKey
	}
	point, err := key.ECDH()
	if err != nil {
		return "", errBadKey
	}
	return addressOf(point.Bytes()), nil
}

// proposed gives the chaincode and the arguments that the client signed.
func proposed(stub shim.ChaincodeStubInterface) (string, [][]byte, error) {
	var (
		proposal   peer.Proposal
		header     common.Header
		channel    common.ChannelHeader
		extension  peer.ChaincodeHeaderExtension
		payload    peer.ChaincodeProposalPayload
		invocation peer.ChaincodeInvocationSpec
	)
	signed, err := stub.GetSignedProposal()
	err = errors.Join(err,
		proto.Unmarshal(signed.GetProposalBytes(), &proposal),
		proto.Unmarshal(proposal.GetHeader(), &header),
		proto.Unmarshal(header.GetChannelHeader(), &channel),
		proto.Unmarshal(channel.GetExtension(), &extension),
		proto.Unmarshal(proposal.GetPayload(), &payload),
		proto.Unmarshal(payload.GetInput(), &invocation),
	)
	args := invocation.GetChaincodeSpec().GetInput().GetArgs()
	return extension.GetChaincodeId().GetName(), args, err
}

// addressOf is the fingerprint that `sigmote key` shows for an uncompressed public key.
func addressOf(publicKey []byte) string {
	hash := sha3.NewLegacyKeccak256()
	hash.Write(publicKey[1:])
	return hex.EncodeToString(hash.Sum(nil)[32-addressSize:])
}

// parseHex accepts either case and an optional "0x", and gives the one form that the state uses.
func parseHex(arg []byte, size int) (string, error) {
	decoded, err := hex.DecodeString(strings.TrimPrefix(string(arg), "0x"))
	if err != nil || len(decoded) != size {
		return "", fmt.Errorf("%w: expected %d hex digits", errBadArguments, 2*size)
	}
	return hex.EncodeToString(decoded), nil
}

// raw undoes parseHex. What the state lacks reads as zeros.
func raw(text string, size int) []byte {
	decoded, _ := hex.DecodeString(text)
	return append(decoded, make([]byte, size-len(decoded))...)
}
