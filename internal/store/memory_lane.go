package store

import (
	"bytes"
	"slices"
	"sort"
)

// A memoryLane keeps its items front-coded in chunks, at some 20 bytes each.
type memoryLane struct {
	LaneSize
	chunks []*chunk // in order of Seq; none is wholly removed
	// url and parent are those of the last item of the last chunk.
	url, parent frontCoder
}

const chunkItems = 64 // the bits in chunk.removed

type chunk struct {
	first   uint64   // the Seq of the first item
	offsets []uint32 // of each item's Seq from first
	removed uint64
	data    []byte
	sealed  bool
}

func (l *memoryLane) add(it *Item) {
	if n := len(l.chunks); n == 0 || l.chunks[n-1].sealed || it.Seq-l.chunks[n-1].first >= 1<<32 {
		if n > 0 {
			l.chunks[n-1].sealed = true
		}
		l.chunks = append(l.chunks, &chunk{first: it.Seq})
		l.url, l.parent = l.url[:0], l.parent[:0]
	}
	c := l.chunks[len(l.chunks)-1]
	c.offsets = append(c.offsets, uint32(it.Seq-c.first))
	c.data = appendFront(appendFront(c.data, &l.url, it.URL), &l.parent, it.Parent)
	c.data = appendField(c.data, appendExtras(nil, it))
	if len(c.offsets) == chunkItems {
		c.data, c.sealed = bytes.Clone(c.data), true
	}
}

// chunkOf returns the index of the last chunk that begins at or before seq, or -1.
func (l *memoryLane) chunkOf(seq uint64) int {
	return sort.Search(len(l.chunks), func(i int) bool { return l.chunks[i].first > seq }) - 1
}

func (l *memoryLane) remove(seq uint64) {
	at := l.chunkOf(seq)
	if at < 0 {
		return
	}
	c := l.chunks[at]
	if i, ok := slices.BinarySearch(c.offsets, uint32(seq-c.first)); ok {
		c.removed |= 1 << i
	}
	switch {
	case c.removed != 1<<len(c.offsets)-1:
	case at == 0: // the usual case, which must not move the others
		l.chunks[0], l.chunks = nil, l.chunks[1:]
	default:
		l.chunks = slices.Delete(l.chunks, at, at+1)
	}
}

func (l *memoryLane) items(after uint64, limit int) ([]*Item, error) {
	var items []*Item
	var url, parent frontCoder
	for _, c := range l.chunks[max(l.chunkOf(after+1), 0):] {
		data := c.data
		for i, offset := range c.offsets {
			if len(items) == limit {
				return items, nil
			}
			var extras []byte
			data, _ = url.next(data)
			data, _ = parent.next(data)
			extras, data, _ = cutField(data)
			if seq := c.first + uint64(offset); seq > after && c.removed&(1<<i) == 0 {
				it, err := newItem(Slot{l.Lane, seq}, string(url), string(parent), extras)
				if err != nil {
					return nil, err
				}
				items = append(items, it)
			}
		}
	}
	return items, nil
}
