package robots

import (
	"math/rand/v2"
	"testing"
)

func TestPatternsMatchAlikeWithinAndBeyondTheBudget(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	path := func() string {
		const alphabet = "aaab/**$.^?("
		s := []byte("/")
		for range random.IntN(7) {
			s = append(s, alphabet[random.IntN(len(alphabet))])
		}
		return string(s)
	}
	matches := 0
	for range 2000 {
		pattern := newRule(false, path()).pattern
		ample, none := compileBudget, 0
		within, beyond := newWildcard(pattern, &ample), newWildcard(pattern, &none)
		if within.compiled() == nil {
			t.Fatalf("robotstxt refuses %q", pattern)
		}
		for range 50 {
			target := canonical(path())
			want := within.matches(target)
			if got := beyond.matches(target); got != want {
				t.Fatalf("%q matches %q: %t, but robotstxt says %t", pattern, target, got, want)
			}
			if want {
				matches++
			}
		}
	}
	if matches < 1000 {
		t.Errorf("only %d pairs matched", matches)
	}
}
