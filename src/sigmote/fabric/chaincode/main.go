// The readings chaincode: devices, their keys, and the head of each of their streams.
//
// With CHAINCODE_SERVER_ADDRESS and CHAINCODE_ID it runs as a service; without them it connects to
// the peer that launched it. See docs/operate/fabric.md.
package main

import (
	"log"
	"os"

	"github.com/hyperledger/fabric-chaincode-go/v2/shim"
)

func main() {
	log.Fatal(serve())
}

func serve() error {
	address := os.Getenv("CHAINCODE_SERVER_ADDRESS")
	if address == "" {
		return shim.Start(readings{})
	}
	tls, err := tlsFromEnvironment()
	if err != nil {
		return err
	}
	server := shim.ChaincodeServer{
		CCID: os.Getenv("CHAINCODE_ID"), Address: address, CC: readings{}, TLSProps: tls,
	}
	return server.Start()
}

func tlsFromEnvironment() (tls shim.TLSProperties, err error) {
	tls.Disabled = true
	for name, pem := range map[string]*[]byte{
		"CHAINCODE_TLS_KEY":       &tls.Key,
		"CHAINCODE_TLS_CERT":      &tls.Cert,
		"CHAINCODE_TLS_CLIENT_CA": &tls.ClientCACerts,
	} {
		if path := os.Getenv(name); path != "" && err == nil {
			tls.Disabled = false
			*pem, err = os.ReadFile(path)
		}
	}
	return tls, err
}
