package postgres

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// Workers sync in random order, and a host that one gives up is free only at its next sync.
func TestSharesSettleEvenly(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		fleet, free := make([]member, 1+random.IntN(8)), random.IntN([]int{1, 20, 3000}[seed%3])
		for i := range fleet {
			capacity := []int{3, 50, 4096, 4096}[random.IntN(4)]
			held := random.IntN(2) * random.IntN(min(capacity, 40))
			fleet[i] = member{Capacity: capacity, Owned: held, Holding: held}
		}
		moved := 0
		for range 30 {
			moved = 0
			for _, i := range random.Perm(len(fleet)) {
				me := &fleet[i]
				free, me.Owned = free+me.Owned-me.Holding, me.Holding
				take, surplus := share(*me, slices.Delete(slices.Clone(fleet), i, i+1), min(free, maxTake))
				free, me.Owned, me.Holding, moved = free-take, me.Owned+take, me.Holding+take-surplus, moved+take+surplus
			}
		}
		most := slices.MaxFunc(fleet, func(a, b member) int { return a.Holding - b.Holding }).Holding
		wronged := func(m member) bool {
			return m.Holding > m.Capacity || m.Holding < m.Capacity && (free > 0 || m.Holding < most-1)
		}
		if moved > 0 || free < 0 || slices.ContainsFunc(fleet, wronged) {
			t.Errorf("seed %d: %v with %d free, and %d still moving", seed, fleet, free, moved)
		}
	}
}
