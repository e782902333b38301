// Apart from the package's own module, so that a peer's build gains no dependency.
module sigmote/bccsp/conformance

go 1.25.10

require (
	github.com/hyperledger/fabric-lib-go v1.1.5
	sigmote/bccsp v0.0.0
)

require (
	github.com/go-logfmt/logfmt v0.6.1 // indirect
	github.com/pkg/errors v0.9.1 // indirect
	go.uber.org/multierr v1.11.0 // indirect
	go.uber.org/zap v1.28.0 // indirect
	google.golang.org/grpc v1.83.1 // indirect
)

replace sigmote/bccsp => ../
