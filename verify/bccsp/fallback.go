//go:build !cgo || !amd64 || purego

package bccsp

// Backend names the code that verifies. It is "go" in this build, where Wrap changes nothing.
func Backend() string { return "go" }

var verifyBatch func(verdicts []byte, items []item)
