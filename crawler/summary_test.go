package crawler_test

import (
	"testing"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
)

func TestSummaryAgreesWithRecordsAndServer(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Routes{
		"/":      crawlertest.Page("/a", "/a#top", "/%61", "./x/../a", "/moved", "/flaky", "/missing", "/cut", "mailto:a@b.test"),
		"/a":     crawlertest.Page("/", "/deep"),
		"/moved": crawlertest.Redirect(301, "/a"),
		"/flaky": crawlertest.InTurn(crawlertest.Status(500), crawlertest.Page("/deep", "/deeper")),
		"/cut":   crawlertest.Cut("<a href=/never>"),
	})
	result := crawlertest.Crawl(t, following(depthLimit(1), retrying(2)), site.URL, site.URL+"/#again")
	addsUp(t, result)
	requested(t, site, "/", "/a", "/moved", "/flaky", "/flaky", "/missing", "/cut", "/cut")
	inOrder(t, "pages, redirects, failed, retries and turned away",
		[]int64{result.Pages, result.Redirects, result.Failed, result.Retries, result.TurnedAway["depth"]}, 3, 1, 2, 2, 2)
	equal(t, "reason", result.Reason, crawler.ReasonFinished)
	equal(t, "AnyPage", result.AnyPage, true)
	equal(t, "attempts", result.Record(site.URL+"/flaky").Attempts, 2)
}

func TestLargeSiteIsFetchedExactlyOnce(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Tree(2500, 50))
	result := crawlertest.Crawl(t, following(), site.URL)
	addsUp(t, result)
	equal(t, "pages", result.Pages, 2500)
	equal(t, "requests", len(site.Hits()), 2500)
}

func TestWithoutExtractorsOnlySeedsAreFetched(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Tree(9, 3))
	crawlertest.Crawl(t, crawler.Config{}, site.URL, site.URL+"/2")
	requested(t, site, "/", "/2")
}

func TestRecordDescribesItsPage(t *testing.T) {
	const latin1 = "<title> Caf\xe9\n &amp; bar </title>"
	site := crawlertest.NewSite(t, crawlertest.Routes{
		"/":      crawlertest.Page("/cafe", "/image"),
		"/cafe":  crawlertest.Header("Set-Cookie", "id=hunter2; Path=/", crawlertest.Content("text/html; charset=iso-8859-1", latin1)),
		"/image": crawlertest.Content("image/png", "\x89PNG\xff"),
	})
	config := following()
	config.KeepHeaders, config.KeepBody = true, true
	result := crawlertest.Crawl(t, config, site.URL)

	cafe := result.Record(site.URL + "/cafe")
	equal(t, "title", cafe.Title, "Café & bar")
	equal(t, "body", cafe.Body, "<title> Café\n &amp; bar </title>")
	equal(t, "size", cafe.Size, int64(len(latin1)))
	equal(t, "parent", cafe.Parent, site.URL+"/")
	equal(t, "depth", cafe.Depth, 1)
	equal(t, "time zone", cafe.FetchedAt.Location(), time.UTC)
	equal(t, "cookie", cafe.Headers.Get("Set-Cookie"), "id=[redacted]; Path=/")
	equal(t, "binary body", string(result.Record(site.URL+"/image").BodyBase64), "\x89PNG\xff")
}

func TestEachAttemptIsLogged(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.InTurn(crawlertest.Status(503), crawlertest.Page()))
	core, logs := observer.New(zap.DebugLevel)
	config := following(retrying(2))
	config.Logger = zap.New(core)
	crawlertest.Crawl(t, config, site.URL)
	equal(t, "lines about the URL", logs.FilterField(zap.String("url", site.URL+"/")).Len(), 2)
}
