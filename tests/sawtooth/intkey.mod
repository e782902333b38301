// Pins the official IntKey processor, which the tests build.
module intkey

go 1.24

require github.com/hyperledger/sawtooth-sdk-go v0.1.4
