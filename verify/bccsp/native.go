//go:build cgo && amd64 && !purego

package bccsp

/*
#cgo CFLAGS: -I${SRCDIR}/../include -I${SRCDIR}/../../sdk/include
#cgo LDFLAGS: -L${SRCDIR}/../../build/release/verify -L${SRCDIR}/../../build/release/sdk
#cgo LDFLAGS: -lsigmote_verify -lsigmote
#include <sigmote/verifier.h>
*/
import "C"

import (
	"sync"
	"unsafe"
)

// This compiles only if the two types have one size.
var _ = [1]byte{}[unsafe.Sizeof(item{})-C.sizeof_sigmote_verify_item]

// Nil without memory. It lives as long as the process, since it holds the keys' tables.
var library = sync.OnceValue(func() *C.sigmote_verifier {
	var verifier *C.sigmote_verifier
	options := C.sigmote_verifier_defaults()
	options.threads = 1 // The goroutines fill the cores already.
	C.sigmote_verifier_new(&verifier, C.SIGMOTE_P256, &options)
	return verifier
})

// Backend names the code that verifies. It is "go" where Wrap changes nothing: without cgo, and on
// a CPU for which the library has only portable C, which Go's assembly beats on a new key.
func Backend() string {
	if library() == nil {
		return "go"
	}
	if name := C.GoString(C.sigmote_verifier_stats_of(library()).backend); name != "portable" {
		return name
	}
	return "go"
}

func verifyBatch(verdicts []byte, items []item) {
	first := (*C.sigmote_verify_item)(unsafe.Pointer(&items[0]))
	C.sigmote_verify_batch(library(), (*C.uint8_t)(&verdicts[0]), first, C.size_t(len(items)))
}
