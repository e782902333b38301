package bccsp

import (
	"runtime"
	"sync"
	"testing"
	"time"
)

// sizes runs that many calls at once, and returns the size of each batch.
func sizes(t *testing.T, options Options, calls int) (found []int) {
	var lock sync.Mutex
	g := gatherer{Options: options, run: func(verdicts []byte, items []item) {
		lock.Lock()
		defer lock.Unlock()
		found = append(found, len(items))
		for i := range items {
			verdicts[i] = items[i].digest[0] % 3
		}
	}}
	var all sync.WaitGroup
	for i := 0; i < calls; i++ {
		all.Add(1)
		go func(mark byte) {
			defer all.Done()
			if g.verify(&item{digest: [32]byte{mark}}) != (mark%3 == 1) {
				t.Error("a call got another's verdict")
			}
		}(byte(i))
	}
	all.Wait()
	return found
}

func TestCallsAreGatheredWithinTheBounds(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	batches := sizes(t, Options{16, time.Hour}, 1000)
	for _, size := range batches {
		if size > 16 {
			t.Fatal("a batch of", size)
		}
	}
	if len(batches) > 200 {
		t.Fatal(len(batches), "batches")
	}
	if count := len(sizes(t, Options{16, 0}, 100)); count != 100 {
		t.Fatal("calls waited past the delay:", count, "batches")
	}
}

func TestALoneCallDoesNotWaitForTheDelay(t *testing.T) {
	if found := sizes(t, Options{16, time.Hour}, 1); len(found) != 1 {
		t.Fatal(found)
	}
}

func TestManyCoresShareAGatherer(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	total := 0
	for _, size := range sizes(t, Defaults, 20000) {
		total += size
	}
	if total != 20000 {
		t.Fatal(total)
	}
}
