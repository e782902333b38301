// Times the official client at what fabric_ours.c does, and answers in the same way.
package main

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"os"
	"runtime/debug"
	"strconv"

	"github.com/hyperledger/fabric-gateway/pkg/client"
	"github.com/hyperledger/fabric-gateway/pkg/identity"
	"golang.org/x/sys/unix"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// Stands for the network: it encodes the request, as gRPC would, and keeps it.
type wire struct {
	grpc.ClientConnInterface
	sent []byte
}

func (w *wire) Invoke(_ context.Context, _ string, request, _ any, _ ...grpc.CallOption) (err error) {
	w.sent, err = proto.MarshalOptions{}.MarshalAppend(w.sent[:0], request.(proto.Message))
	return err
}

func cpuNanoseconds() int64 {
	var now unix.Timespec
	return must(&now, unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now)).Nano()
}

func main() {
	debug.SetGCPercent(800) // Its fastest setting here.
	file := func(name string) []byte { return must(os.ReadFile(name)) }
	certificate := must(identity.CertificateFromPEM(file("certificate.pem")))
	sign := must(identity.NewPrivateKeySign(must(identity.PrivateKeyFromPEM(file("key.pem")))))
	network := &wire{}
	gateway := must(client.Connect(must(identity.NewX509Identity("Org1MSP", certificate)),
		client.WithSign(sign), client.WithClientConnection(network)))
	contract := gateway.GetNetwork("readings").GetContract("sigmote")
	arguments := client.WithBytesArguments(file("registry"), file("batch"))

	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		count := must(strconv.Atoi(lines.Text()))
		start := cpuNanoseconds()
		for range count {
			must(must(contract.NewProposal("submit", arguments)).EvaluateWithContext(context.Background()))
		}
		fmt.Printf("%d %x\n", cpuNanoseconds()-start, network.sent)
	}
}
