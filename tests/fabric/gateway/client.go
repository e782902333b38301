package main

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"encoding/asn1"
	"fmt"
	"math/big"
	"os"

	"github.com/hyperledger/fabric-gateway/pkg/client"
	"github.com/hyperledger/fabric-gateway/pkg/identity"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/proto"
)

// call has the official client evaluate and then submit, and prints each method, request and reply.
func call(address string, who member, channel, chaincode, function string, args []string) {
	record := func(ctx context.Context, method string, request, reply any, cc *grpc.ClientConn,
		invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
		err := invoke(ctx, method, request, reply, cc, options...)
		fmt.Printf("%s,%x,%x\n", method, pack(request.(proto.Message)), pack(reply.(proto.Message)))
		return err
	}
	gateway := connect(address, who, grpc.WithUnaryInterceptor(record))
	contract := gateway.GetNetwork(channel).GetContract(chaincode)
	must(contract.EvaluateTransaction(function, args...))
	must(contract.SubmitTransaction(function, args...))
}

func connect(address string, who member, options ...grpc.DialOption) *client.Gateway {
	options = append(options, grpc.WithTransportCredentials(insecure.NewCredentials()))
	certificate := must(identity.CertificateFromPEM(must(os.ReadFile(who.certificateFile))))
	key := must(identity.PrivateKeyFromPEM(must(os.ReadFile(who.keyFile)))).(*ecdsa.PrivateKey)
	return must(client.Connect(must(identity.NewX509Identity(who.mspID, certificate)),
		client.WithSign(deterministic(key)),
		client.WithClientConnection(must(grpc.NewClient(address, options...)))))
}

// deterministic signs by RFC 6979, as we do, so that whole messages can be compared.
func deterministic(key *ecdsa.PrivateKey) identity.Sign {
	return func(digest []byte) ([]byte, error) {
		var signature struct{ R, S *big.Int }
		must(asn1.Unmarshal(must(key.Sign(nil, digest, crypto.SHA256)), &signature))
		if other := new(big.Int).Sub(key.Params().N, signature.S); other.Cmp(signature.S) < 0 {
			signature.S = other
		}
		return asn1.Marshal(signature)
	}
}
