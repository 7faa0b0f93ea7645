// Package storetest is the conformance suite that every store passes: the store.Store contract
// against a model, and whole crawls that crash at each step of a commit.
package storetest

import (
	"testing"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/internal/store"
)

// A Factory returns a state that holds nothing yet, and removes it when the test ends. The suite
// opens each state many times, one after the other, and several states at once.
type Factory func(t *testing.T) crawler.State

// Run runs the suite. A store that is not durable is held to the contract alone.
func Run(t *testing.T, newState Factory) {
	t.Run("contract", func(t *testing.T) { testContract(t, newState) })
}

// open opens a state to write. The caller closes it.
func open(t *testing.T, state crawler.State) store.Store {
	t.Helper()
	s, err := state.Open(t.Context(), store.ReadWrite)
	check(t, err)
	return s
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
