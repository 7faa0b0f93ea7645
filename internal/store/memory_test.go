package store_test

import (
	"testing"

	"go.uber.org/goleak"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/internal/store/storetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// Its memory is made to last from run to run, so that it gets the crawls of the suite too.
func TestMemoryConforms(t *testing.T) {
	storetest.Run(t, func(*testing.T) crawler.State { return storetest.NewMemory() })
}
