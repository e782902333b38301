// Two references for the tests of the Gateway service, which Fabric 2.1 lacks.
//
//	gateway ADDRESS MSP_ID KEY_FILE CERTIFICATE_FILE serve CA_FILE ORDERER PEER...
//	gateway ADDRESS MSP_ID KEY_FILE CERTIFICATE_FILE call CHANNEL CHAINCODE FUNCTION ARGUMENT...
package main

import (
	"log"
	"os"

	"google.golang.org/protobuf/proto"
)

type member struct{ mspID, keyFile, certificateFile string }

func main() {
	address, who, rest := os.Args[1], member{os.Args[2], os.Args[3], os.Args[4]}, os.Args[6:]
	if os.Args[5] == "serve" {
		log.Fatal(serve(address, who, rest[0], rest[1], rest[2:]))
	}
	call(address, who, rest[0], rest[1], rest[2], rest[3:])
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func pack(message proto.Message) []byte {
	return must(proto.Marshal(message))
}

func unpack[T proto.Message](data []byte, into T) T {
	return must(into, proto.Unmarshal(data, into))
}
