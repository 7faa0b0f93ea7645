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
	t.Parallel()
	url := pgtest.Database(t)
	storetest.Run(t, func(t *testing.T) crawler.State { return newState(t, url, postgres.Options{Name: rand.Text()}) })
}
