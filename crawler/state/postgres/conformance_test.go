package postgres_test

import (
	"crypto/rand"
	"testing"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/state/postgres"
	"github.com/trawl/trawl/internal/pgtest"
	"github.com/trawl/trawl/internal/store/storetest"
)

// All of the suite's crawls share one database, which also shows that they keep apart.
func TestConformance(t *testing.T) {
	url := pgtest.Database(t)
	storetest.Run(t, func(t *testing.T) crawler.State { return newState(t, url, postgres.Options{Name: rand.Text()}) })
}

func newState(t testing.TB, url string, options postgres.Options) *postgres.State {
	t.Helper()
	state, err := postgres.New(url, options)
	if err != nil {
		t.Fatal(err)
	}
	return state
}
