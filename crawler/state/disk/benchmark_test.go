package disk

import (
	"math"
	"testing"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/extractors"
	"github.com/trawl/trawl/internal/store/storetest"
	"github.com/trawl/trawl/middleware"
)

// Each page has 200 new links, so -benchtime 50000x ends with 10 million known URLs.
func BenchmarkDeepCrawl(b *testing.B) {
	site := &storetest.Site{Routes: crawlertest.Routes{"*": crawlertest.Tree(math.MaxInt32, 200)}}
	c, err := crawler.New(crawler.Config{
		State: New(b.TempDir()), Middleware: middleware.Standard(middleware.MaxPages(b.N)),
		Extractors: []crawler.Extractor{extractors.Links()}, Transport: site.Transport,
	})
	must(b, err)
	summary, err := c.Run(b.Context(), storetest.Origin)
	must(b, err)
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(summary.Entered), "ns/URL")
}
