package schedule

import stdheap "container/heap"

type positioned interface{ position() *int }

// A heap is a priority queue whose members know their position, so that any can be removed.
type heap[T positioned] struct {
	members []T
	less    func(a, b T) bool
}

func (h *heap[T]) push(member T)   { stdheap.Push(h, member) }
func (h *heap[T]) remove(member T) { stdheap.Remove(h, *member.position()) }

// top returns the least member, or the zero T.
func (h *heap[T]) top() (least T) {
	if len(h.members) > 0 {
		least = h.members[0]
	}
	return least
}

func (h *heap[T]) Len() int           { return len(h.members) }
func (h *heap[T]) Less(i, j int) bool { return h.less(h.members[i], h.members[j]) }

func (h *heap[T]) Swap(i, j int) {
	h.members[i], h.members[j] = h.members[j], h.members[i]
	*h.members[i].position(), *h.members[j].position() = i, j
}

func (h *heap[T]) Push(x any) {
	member := x.(T)
	*member.position() = len(h.members)
	h.members = append(h.members, member)
}

func (h *heap[T]) Pop() any {
	last := len(h.members) - 1
	member := h.members[last]
	clear(h.members[last:])
	h.members = h.members[:last]
	return member
}
