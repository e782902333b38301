// The checks of `sigmote verify block`, written as plainly and cheaply as Go allows: each message is
// decoded once, each identity is validated once, and all state stays in memory. A peer does more.
// It leaves out what the measured ledgers hardly hold: range queries, keys' own policies, and the
// admins' signatures on a change of configuration.
//
// For each line of standard input it checks the block file that its argument names, and prints the
// CPU nanoseconds that took, and how many transactions were valid and signatures verified.
package main

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/asn1"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"log"
	"math/big"
	"os"
	"runtime/debug"
	"slices"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"github.com/hyperledger/fabric-protos-go-apiv2/ledger/rwset"
	"github.com/hyperledger/fabric-protos-go-apiv2/ledger/rwset/kvrwset"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"golang.org/x/sys/unix"
	"google.golang.org/protobuf/proto"
)

// The ledger is a sound one, so a failed check ends the run.
func require(holds bool, what string) {
	if !holds {
		log.Fatalf("failed: %s", what)
	}
}

func decode[M any, P interface {
	*M
	proto.Message
}](data []byte) P {
	message := P(new(M))
	require(proto.Unmarshal(data, message) == nil, "decoding")
	return message
}

func digest(parts ...[]byte) []byte {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write(part)
	}
	return hash.Sum(nil)
}

// The block store's framing.
type cursor []byte

func (c *cursor) number() uint64 {
	value, size := binary.Uvarint(*c)
	*c = (*c)[size:]
	return value
}

func (c *cursor) bytes() []byte {
	size := c.number()
	value := (*c)[:size]
	*c = (*c)[size:]
	return value
}

func (c *cursor) list() [][]byte {
	items := make([][]byte, c.number())
	for i := range items {
		items[i] = c.bytes()
	}
	return items
}

type key struct{ chaincode, collection, name string }

type version struct{ block, transaction uint64 }

type ledger struct {
	*channel
	definitions       map[string][]byte
	ids               map[string]struct{}
	versions          map[key]version
	now               version
	height            uint64
	lastHash          []byte
	valid, signatures int
}

func (l *ledger) checkBlock(c cursor) {
	number, dataHash, previous := c.number(), c.bytes(), c.bytes()
	envelopes, metadata := c.list(), c.list()
	require(number == l.height && bytes.Equal(previous, l.lastHash), "the hash chain")
	require(bytes.Equal(digest(envelopes...), dataHash), "the data hash")
	header, err := asn1.Marshal(struct {
		Number         *big.Int
		Previous, Data []byte
	}{new(big.Int).SetUint64(number), previous, dataHash})
	require(err == nil, "the header")
	l.height, l.lastHash = number+1, digest(header)

	if number == 0 {
		l.channel = newChannel(decode[common.Payload](decode[common.Envelope](envelopes[0]).Payload))
		l.valid++
		return
	}
	signed := decode[common.Metadata](metadata[common.BlockMetadataIndex_SIGNATURES])
	var orderers []*identity
	for _, each := range signed.Signatures {
		creator := decode[common.SignatureHeader](each.SignatureHeader).Creator
		orderers = l.verify(orderers, creator, each.Signature, signed.Value, each.SignatureHeader, header)
	}
	require(l.ordering(orderers), "the policy for blocks")
	flags := metadata[common.BlockMetadataIndex_TRANSACTIONS_FILTER]
	for place, envelope := range envelopes {
		l.now = version{number, uint64(place)}
		id := l.checkTransaction(decode[common.Envelope](envelope))
		_, isRepeat := l.ids[id]
		require((id == "" || !isRepeat) && flags[place] == 0, "a new id, and the peer's flag")
		l.ids[id] = struct{}{}
		l.valid++
	}
}

// verify adds the signer to the others, unless it is among them.
func (l *ledger) verify(signers []*identity, serialized, signature []byte, message ...[]byte) []*identity {
	signer := l.identity(serialized)
	require(signer.signed(digest(message...), signature), "a signature")
	l.signatures++
	if slices.Contains(signers, signer) {
		return signers
	}
	return append(signers, signer)
}

func (l *ledger) checkTransaction(envelope *common.Envelope) string {
	payload := decode[common.Payload](envelope.Payload)
	header := decode[common.ChannelHeader](payload.Header.ChannelHeader)
	sender := decode[common.SignatureHeader](payload.Header.SignatureHeader)
	l.verify(nil, sender.Creator, envelope.Signature, envelope.Payload)
	require(header.ChannelId == l.name && header.Epoch == 0, "the channel")
	if header.Type == int32(common.HeaderType_CONFIG) {
		l.channel = newChannel(payload)
		return header.TxId
	}
	require(header.TxId == hex.EncodeToString(digest(sender.Nonce, sender.Creator)), "the id")

	actions := decode[peer.Transaction](payload.Data).Actions
	require(len(actions) == 1, "one action")
	require(len(decode[common.SignatureHeader](actions[0].Header).Nonce) > 0, "the action's header")
	action := decode[peer.ChaincodeActionPayload](actions[0].Payload)
	endorsed := action.Action.ProposalResponsePayload
	response := decode[peer.ProposalResponsePayload](endorsed)
	proposal := digest(payload.Header.ChannelHeader, actions[0].Header, action.ChaincodeProposalPayload)
	require(bytes.Equal(proposal, response.ProposalHash), "the proposal's hash")

	var endorsers []*identity
	for _, each := range action.Action.Endorsements {
		endorsers = l.verify(endorsers, each.Endorser, each.Signature, endorsed, each.Endorser)
	}
	called := decode[peer.ChaincodeHeaderExtension](header.Extension).ChaincodeId.Name
	l.checkOutcome(called, decode[peer.ChaincodeAction](response.Extension), endorsers)
	return header.TxId
}

func (l *ledger) checkOutcome(called string, outcome *peer.ChaincodeAction, endorsers []*identity) {
	require(outcome.ChaincodeId.Name == called && outcome.ChaincodeId.Version != "", "the chaincode")
	if outcome.Events != nil {
		require(decode[peer.ChaincodeEvent](outcome.Events).ChaincodeId == called, "the event")
	}
	covered := false
	endorsed := func(chaincode, collection string) {
		require(l.policy(l.definitions, chaincode, collection)(endorsers), "an endorsement policy")
		covered = covered || chaincode == called
	}
	var written []key
	for _, space := range decode[rwset.TxReadWriteSet](outcome.Results).NsRwset {
		set := decode[kvrwset.KVRWSet](space.Rwset)
		require(len(set.RangeQueriesInfo)+len(set.MetadataWrites) == 0, "only reads and writes")
		for _, read := range set.Reads {
			l.checkRead(key{space.Namespace, "", read.Key}, read.Version)
		}
		for _, write := range set.Writes {
			written = append(written, key{space.Namespace, "", write.Key})
		}
		if len(set.Writes) > 0 {
			endorsed(space.Namespace, "")
		}
		for _, each := range space.CollectionHashedRwset {
			hashed := decode[kvrwset.HashedRWSet](each.HashedRwset)
			for _, read := range hashed.HashedReads {
				l.checkRead(key{space.Namespace, each.CollectionName, string(read.KeyHash)}, read.Version)
			}
			for _, write := range hashed.HashedWrites {
				written = append(written, key{space.Namespace, each.CollectionName, string(write.KeyHash)})
			}
			if len(hashed.HashedWrites) > 0 {
				endorsed(space.Namespace, each.CollectionName)
			}
		}
		if space.Namespace == lifecycleName {
			for _, write := range set.Writes {
				l.definitions[write.Key] = write.Value
				clear(l.policies)
			}
		}
	}
	if !covered {
		endorsed(called, "")
	}
	for _, each := range written {
		l.versions[each] = l.now
	}
}

func (l *ledger) checkRead(read key, then *kvrwset.Version) {
	now, exists := l.versions[read]
	require(exists == (then != nil) && now == version{then.GetBlockNum(), then.GetTxNum()}, "a read")
}

func check(path string) *ledger {
	file, err := os.Open(path)
	require(err == nil, "opening the block file")
	defer file.Close()
	l := &ledger{definitions: map[string][]byte{}, ids: map[string]struct{}{}, versions: map[key]version{}}
	var block []byte
	for reader := bufio.NewReader(file); ; {
		size, err := binary.ReadUvarint(reader)
		if err == io.EOF {
			return l
		}
		block = slices.Grow(block[:0], int(size))[:size]
		_, err = io.ReadFull(reader, block)
		require(err == nil, "reading the block file")
		l.checkBlock(block)
	}
}

func cpuTime() int64 {
	var now unix.Timespec
	require(unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now) == nil, "the clock")
	return now.Nano()
}

func main() {
	debug.SetGCPercent(800)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		start := cpuTime()
		l := check(os.Args[1])
		fmt.Println(cpuTime()-start, l.valid, l.signatures)
	}
}
