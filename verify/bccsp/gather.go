package bccsp

import (
	"runtime"
	"sync"
	"time"
)

// gatherer turns concurrent calls into batches. It has no goroutine of its own: the call that closes
// a batch verifies it, so several batches can be on several cores.
type gatherer struct {
	Options
	run  func(verdicts []byte, items []item)
	lock sync.Mutex
	open *batch
}

type batch struct {
	opened   time.Time
	items    []item
	verdicts []byte
	done     chan struct{}
}

func newGatherer(options Options) *gatherer {
	return &gatherer{Options: options, run: verifyBatch}
}

func (g *gatherer) verify(it *item) bool {
	b, index, closed := g.join(it)
	if closed || index == 0 && g.lead(b) {
		b.verdicts = make([]byte, len(b.items))
		g.run(b.verdicts, b.items)
		close(b.done)
	}
	<-b.done
	return b.verdicts[index] == 1
}

func (g *gatherer) join(it *item) (b *batch, index int, closed bool) {
	g.lock.Lock()
	defer g.lock.Unlock()
	if g.open == nil {
		g.open = &batch{opened: time.Now(), done: make(chan struct{})}
	}
	b = g.open
	b.items = append(b.items, *it)
	if len(b.items) >= g.MaxBatch || time.Since(b.opened) >= g.MaxDelay {
		g.open = nil
	}
	return b, len(b.items) - 1, g.open == nil
}

// lead lets other goroutines run for as long as they add to the batch. It reports whether it closed
// the batch itself.
func (g *gatherer) lead(b *batch) bool {
	for size := 1; ; {
		runtime.Gosched()
		g.lock.Lock()
		isOpen, grew := g.open == b, len(b.items) > size
		size = len(b.items)
		if isOpen && !grew {
			g.open = nil
		}
		g.lock.Unlock()
		if !isOpen || !grew {
			return isOpen
		}
	}
}
