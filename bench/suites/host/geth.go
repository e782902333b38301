// Times go-ethereum's signing of an EIP-1559 transaction, with the arguments and output of timer.h.
package main

import (
	"fmt"
	"math/big"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"golang.org/x/sys/unix"
)

const bursts, calls = 10, 50

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func microseconds() float64 {
	var now unix.Timespec
	must(0, unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now))
	return float64(now.Nano()) / 1e3
}

func main() {
	runtime.LockOSThread()
	debug.SetGCPercent(-1) // The peer is not charged for its garbage.
	key := must(crypto.HexToECDSA(os.Args[2]))
	to := common.BytesToAddress(common.FromHex(os.Args[3])[:20])
	tx := &types.DynamicFeeTx{
		ChainID:   big.NewInt(1337),
		Gas:       100_000,
		GasFeeCap: big.NewInt(30_000_000_000),
		GasTipCap: big.NewInt(1_000_000_000),
		To:        &to,
		Data:      common.FromHex(os.Args[4]),
	}
	signer := types.LatestSignerForChainID(tx.ChainID)

	var raw []byte
	best := 1e9
	for range bursts {
		runtime.GC() // So that the burst reuses memory, and takes no page faults.
		start := microseconds()
		for number := calls - 1; number >= 0; number-- {
			tx.Nonce = uint64(number)
			raw = must(types.MustSignNewTx(key, signer, tx).MarshalBinary())
		}
		best = min(best, (microseconds()-start)/calls)
	}
	fmt.Printf("%f %x", best, raw)
}
