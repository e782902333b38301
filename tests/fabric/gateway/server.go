package main

import (
	"context"
	"crypto/ecdsa"
	"crypto/sha256"
	"fmt"
	"net"
	"time"

	"github.com/hyperledger/fabric-gateway/pkg/client"
	"github.com/hyperledger/fabric-gateway/pkg/identity"
	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"github.com/hyperledger/fabric-protos-go-apiv2/gateway"
	"github.com/hyperledger/fabric-protos-go-apiv2/msp"
	"github.com/hyperledger/fabric-protos-go-apiv2/orderer"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/status"
)

// A Gateway in front of a real network, whose peers do the endorsing and the validating. Its errors
// have the form of a peer's own Gateway.
type server struct {
	gateway.UnimplementedGatewayServer
	orderer orderer.AtomicBroadcastClient
	peers   []peer.EndorserClient
	self    *client.Gateway // For looking transactions up.
}

func serve(address string, who member, caFile, ordererAddress string, peers []string) error {
	tls := grpc.WithTransportCredentials(must(credentials.NewClientTLSFromFile(caFile, "")))
	s := &server{self: connect(address, who)}
	s.orderer = orderer.NewAtomicBroadcastClient(must(grpc.NewClient(ordererAddress, tls)))
	for _, peerAddress := range peers {
		s.peers = append(s.peers, peer.NewEndorserClient(must(grpc.NewClient(peerAddress, tls))))
	}
	service := grpc.NewServer()
	gateway.RegisterGatewayServer(service, s)
	return service.Serve(must(net.Listen("tcp", address)))
}

func propose(ctx context.Context, endorser peer.EndorserClient, proposal *peer.SignedProposal) (*peer.ProposalResponse, error) {
	response, err := endorser.ProcessProposal(ctx, proposal)
	if outcome := response.GetResponse(); outcome.GetStatus() >= 400 {
		err = fmt.Errorf("chaincode response %d, %s", outcome.GetStatus(), outcome.GetMessage())
	}
	return response, err
}

func (s *server) Evaluate(ctx context.Context, request *gateway.EvaluateRequest) (*gateway.EvaluateResponse, error) {
	response, err := propose(ctx, s.peers[0], request.GetProposedTransaction())
	if err != nil {
		return nil, status.Errorf(codes.Unknown, "evaluate call to endorser returned error: %v", err)
	}
	return &gateway.EvaluateResponse{Result: response.GetResponse()}, nil
}

func (s *server) Endorse(ctx context.Context, request *gateway.EndorseRequest) (*gateway.EndorseResponse, error) {
	action := &peer.ChaincodeEndorsedAction{}
	summary := "failed to endorse transaction"
	for _, endorser := range s.peers {
		response, err := propose(ctx, endorser, request.GetProposedTransaction())
		if err != nil {
			detail := &gateway.ErrorDetail{Address: "peer", MspId: "Org", Message: err.Error()}
			failure := status.New(codes.Aborted, summary+", see attached details for more info")
			return nil, must(failure.WithDetails(detail)).Err()
		}
		action.ProposalResponsePayload = response.GetPayload()
		action.Endorsements = append(action.Endorsements, response.GetEndorsement())
		summary = "failed to collect enough transaction endorsements"
	}
	proposal := unpack(request.GetProposedTransaction().GetProposalBytes(), &peer.Proposal{})
	header := unpack(proposal.GetHeader(), &common.Header{})
	payload := &peer.ChaincodeActionPayload{ChaincodeProposalPayload: proposal.GetPayload(), Action: action}
	transaction := &peer.Transaction{
		Actions: []*peer.TransactionAction{{Header: header.GetSignatureHeader(), Payload: pack(payload)}},
	}
	prepared := &common.Envelope{Payload: pack(&common.Payload{Header: header, Data: pack(transaction)})}
	return &gateway.EndorseResponse{PreparedTransaction: prepared}, nil
}

func (s *server) Submit(ctx context.Context, request *gateway.SubmitRequest) (*gateway.SubmitResponse, error) {
	stream := must(s.orderer.Broadcast(ctx))
	if err := stream.Send(request.GetPreparedTransaction()); err != nil {
		return nil, err
	}
	if response := must(stream.Recv()); response.GetStatus() != common.Status_SUCCESS {
		return nil, status.Error(codes.Aborted, response.GetInfo())
	}
	return &gateway.SubmitResponse{}, nil
}

func (s *server) CommitStatus(ctx context.Context, signed *gateway.SignedCommitStatusRequest) (*gateway.CommitStatusResponse, error) {
	request := unpack(signed.GetRequest(), &gateway.CommitStatusRequest{})
	asker := unpack(request.GetIdentity(), &msp.SerializedIdentity{})
	key := must(identity.CertificateFromPEM(asker.GetIdBytes())).PublicKey.(*ecdsa.PublicKey)
	if digest := sha256.Sum256(signed.GetRequest()); !ecdsa.VerifyASN1(key, digest[:], signed.GetSignature()) {
		return nil, status.Error(codes.PermissionDenied, "the signature is not the identity's")
	}
	channel, id := request.GetChannelId(), request.GetTransactionId()
	ledger := s.self.GetNetwork(channel).GetContract("qscc")
	for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if found, err := ledger.EvaluateTransaction("GetTransactionByID", channel, id); err == nil {
			block := unpack(must(ledger.EvaluateTransaction("GetBlockByTxID", channel, id)), &common.Block{})
			code := unpack(found, &peer.ProcessedTransaction{}).GetValidationCode()
			return &gateway.CommitStatusResponse{
				Result: peer.TxValidationCode(code), BlockNumber: block.GetHeader().GetNumber(),
			}, nil
		}
	}
	return nil, ctx.Err()
}
