package disk

import (
	"testing"

	"go.uber.org/goleak"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/internal/store/storetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestConforms(t *testing.T) {
	storetest.Run(t, func(t *testing.T) crawler.State { return New(t.TempDir()) })
}
