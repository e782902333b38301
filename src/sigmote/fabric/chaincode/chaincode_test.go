package main

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/binary"
	"encoding/hex"
	"encoding/pem"
	"fmt"
	"maps"
	"math/big"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hyperledger/fabric-chaincode-go/v2/shim"
	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"github.com/hyperledger/fabric-protos-go-apiv2/msp"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"google.golang.org/protobuf/proto"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type user struct {
	creator            []byte
	publicKey, address string
}

func newUser() user {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	der := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	point := must(key.PublicKey.ECDH()).Bytes()
	creator := must(proto.Marshal(&msp.SerializedIdentity{Mspid: "Org1MSP", IdBytes: text}))
	return user{creator, hex.EncodeToString(point), addressOf(point)}
}

// As on a peer, a transaction reads the state from before it began.
type stub struct {
	shim.ChaincodeStubInterface
	state, writes    map[string][]byte
	args, signedArgs [][]byte
	creator          []byte
	chaincode, id    string
}

func (s *stub) GetArgs() [][]byte                       { return s.args }
func (s *stub) GetTxID() string                         { return s.id }
func (s *stub) GetCreator() ([]byte, error)             { return s.creator, nil }
func (s *stub) GetState(key string) ([]byte, error)     { return s.state[key], nil }
func (s *stub) PutState(key string, value []byte) error { s.writes[key] = value; return nil }
func (s *stub) SetEvent(string, []byte) error           { return nil }

func (s *stub) GetSignedProposal() (*peer.SignedProposal, error) {
	pack := func(message proto.Message) []byte { return must(proto.Marshal(message)) }
	extension := pack(&peer.ChaincodeHeaderExtension{ChaincodeId: &peer.ChaincodeID{Name: s.chaincode}})
	spec := &peer.ChaincodeSpec{Input: &peer.ChaincodeInput{Args: s.signedArgs}}
	return &peer.SignedProposal{ProposalBytes: pack(&peer.Proposal{
		Header: pack(&common.Header{ChannelHeader: pack(&common.ChannelHeader{Extension: extension})}),
		Payload: pack(&peer.ChaincodeProposalPayload{
			Input: pack(&peer.ChaincodeInvocationSpec{ChaincodeSpec: spec}),
		}),
	})}, nil
}

type world struct {
	*testing.T
	state         map[string][]byte
	id            string
	admin, sensor user
	alter         func(*stub)
}

var (
	deviceA = strings.Repeat("a1", idSize)
	deviceB = strings.Repeat("b2", idSize)
	stream  = bytes.Repeat([]byte{7}, idSize)
)

func newWorld(t *testing.T) *world {
	w := &world{T: t, state: map[string][]byte{}, admin: newUser(), sensor: newUser()}
	w.id = string(w.invoke(w.admin, "deploy").GetPayload())
	w.expect("", w.admin, "add", deviceA, w.sensor.publicKey)
	return w
}

func (w *world) invoke(who user, words ...string) *peer.Response {
	id := sha256.Sum256([]byte(rand.Text()))
	s := &stub{state: w.state, writes: map[string][]byte{}, creator: who.creator}
	s.chaincode, s.id = "sigmote", hex.EncodeToString(id[:])
	for _, word := range words {
		s.args = append(s.args, []byte(word))
	}
	s.signedArgs = s.args
	if w.alter != nil {
		w.alter(s)
	}
	response := readings{}.Invoke(s)
	if response.GetStatus() == shim.OK {
		maps.Copy(w.state, s.writes)
	}
	return response
}

// expect calls the registry, which must refuse with that error, or accept if it is "".
func (w *world) expect(refusal string, who user, function string, args ...string) []byte {
	w.Helper()
	response := w.invoke(who, append([]string{function, w.id}, args...)...)
	if name, _, _ := strings.Cut(response.GetMessage(), "("); name != refusal {
		w.Fatalf("%s answered %q, not %q", function, response.GetMessage(), refusal)
	}
	return response.GetPayload()
}

func (w *world) expectStanding(who user, device string, state byte, next uint64, last string) {
	w.Helper()
	want := binary.BigEndian.AppendUint64(append(raw(device, idSize), state), next)
	want = append(want, hashOf(last)...)
	own := w.expect("", who, "standing", hex.EncodeToString(stream))
	asked := w.expect("", w.admin, "standing", hex.EncodeToString(stream), who.address)
	if !bytes.Equal(own, want) || !bytes.Equal(asked, want) {
		w.Fatalf("standing is %x and %x, not %x", own, asked, want)
	}
}

func hashOf(batch string) []byte {
	if batch == "" {
		return make([]byte, hashSize)
	}
	hash := sha256.Sum256([]byte(batch))
	return hash[:hashSize]
}

func batchAfter(previous string, first uint64, count uint32) string {
	numbers := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(nil, first), count)
	return string(slices.Concat([]byte{1, 0}, stream, numbers, hashOf(previous), []byte("rows")))
}

// play runs one line of contracts/rules.txt. `ends` has the accepted batches by their ends.
func (w *world) play(line string, users map[string]user, ends map[uint64]string) {
	call, outcome, _ := strings.Cut(line, ": ")
	words := strings.Fields(call)
	devices := map[string]string{"one": deviceA, "two": deviceB, "three": strings.Repeat("c3", idSize)}
	devices["zero"], devices["nobody"] = strings.Repeat("00", idSize), strings.Repeat("00", addressSize)
	var args []string
	if words[1] == "submit" {
		var first uint64
		var count uint32
		must(fmt.Sscanf(words[2], "%d+%d", &first, &count))
		good := batchAfter(ends[first], first, count)
		flawed := map[string]string{"": good, "empty": "", "short": good[:headerSize-1]}
		flawed["version2"], flawed["unlinked"] = "\x02"+good[1:], batchAfter("", first, count)
		args = []string{flawed[strings.Join(words[3:], "")]}
		if outcome == "ok" {
			ends[first+uint64(count)] = good
		}
	} else {
		for _, name := range words[2:] {
			key := users[name].publicKey
			if words[1] == "offerAdmin" {
				key = users[name].address
			}
			args = append(args, devices[name]+key)
		}
	}
	w.expect(strings.TrimPrefix(outcome, "ok"), users[words[0]], words[1], args...)
}

func TestTheSharedRules(t *testing.T) {
	table := strings.TrimSpace(string(must(os.ReadFile("../../../../contracts/rules.txt"))))
	for _, paragraph := range strings.Split(table, "\n\n")[1:] {
		lines := strings.Split(paragraph, "\n")
		t.Run(lines[0], func(t *testing.T) {
			w, ends := newWorld(t), map[uint64]string{}
			users := map[string]user{"admin": w.admin, "a": w.sensor, "b": newUser(), "c": newUser()}
			for _, line := range lines[1:] {
				w.play(line, users, ends)
			}
		})
	}
}

func TestStandingIsTheDevicesWhicheverOfItsKeysAsks(t *testing.T) {
	w, successor, first := newWorld(t), newUser(), batchAfter("", 0, 3)
	w.expect("", w.sensor, "submit", first)
	w.expectStanding(successor, "", unknown, 0, "")
	w.expect("", w.admin, "rotate", deviceA, successor.publicKey)
	w.expectStanding(w.sensor, deviceA, retired, 3, first)
	w.expectStanding(successor, deviceA, active, 3, first)
}

func TestDevicesAndRegistriesAreApart(t *testing.T) {
	w, other := newWorld(t), newUser()
	w.expect("", w.admin, "add", "0x"+strings.ToUpper(deviceB), other.publicKey)
	w.expect("", w.sensor, "submit", batchAfter("", 0, 3))
	w.expectStanding(other, deviceB, active, 0, "")
	w.id = string(w.invoke(other, "deploy").GetPayload())
	w.expect("NotRegistered", w.sensor, "submit", batchAfter("", 0, 3))
	w.expect("NotAdmin", w.admin, "revoke", deviceA)
	w.id = strings.Repeat("00", addressSize)
	w.expect("NoRegistry", w.sensor, "describe")
}

func TestBadArguments(t *testing.T) {
	w, key := newWorld(t), newUser().publicKey
	w.expect("BadBatch", w.sensor, "submit")
	w.expect("BadKey", w.admin, "add", deviceB, "04"+strings.Repeat("11", 64))
	w.expect("BadArguments", w.admin, "add", deviceB)
	w.expect("BadArguments", w.admin, "add", "b2", key)
	w.expect("BadArguments", w.admin, "standing")
	w.expect("BadArguments", w.admin, "unheard")
}

func TestAnotherChaincodeCannotActForItsClient(t *testing.T) {
	w := newWorld(t)
	for _, alter := range []func(*stub){
		func(s *stub) { s.chaincode = "other" },
		func(s *stub) { s.signedArgs = s.args[:1] },
	} {
		w.alter = alter
		w.expect("NotDirect", w.sensor, "submit", batchAfter("", 0, 1))
		w.expect("NotDirect", w.admin, "revoke", deviceA)
	}
}
