package wire

import (
	"math/bits"
	"sync"
)

// Pooled buffers come in powers of two from 1 KiB to 1 MiB.
const (
	smallestShift = 10
	largestShift  = 20
)

type buffer struct {
	bytes []byte
	pool  *sync.Pool // nil for one too big to hoard
}

func (b *buffer) release() {
	if b.pool != nil {
		b.pool.Put(b)
	}
}

// buffers holds a pool for each size.
type buffers [largestShift - smallestShift + 1]sync.Pool

// get returns a buffer of at least size bytes.
func (p *buffers) get(size int64) *buffer {
	shift := max(bits.Len64(uint64(size-1)), smallestShift)
	if shift > largestShift {
		return &buffer{bytes: make([]byte, size)}
	}
	pool := &p[shift-smallestShift]
	if b, ok := pool.Get().(*buffer); ok {
		return b
	}
	return &buffer{bytes: make([]byte, 1<<shift), pool: pool}
}
