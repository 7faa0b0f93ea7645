package crawler_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/trawl/trawl/crawler/crawlertest"
)

func TestDepthIsTheShortestPathOnOneHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := following(depthLimit(3))
		site := inMemory(t, &config, crawlertest.Routes{
			"/": crawlertest.Page("/slow", "/long1"), "/slow": crawlertest.Delay(time.Second, crawlertest.Page("/meet")),
			"/long1": crawlertest.Page("/long2"), "/long2": crawlertest.Page("/meet"),
			"/meet": crawlertest.Page("/edge"), "/edge": crawlertest.Page("/beyond"),
		})
		result := crawlertest.Crawl(t, config, site.URL)
		equal(t, "depth", result.Record(site.URL+"/meet").Depth, 2)
		equal(t, "parent", result.Record(site.URL+"/meet").Parent, site.URL+"/slow")
		requested(t, site, "/", "/slow", "/long1", "/long2", "/meet", "/edge")
	})
}

func TestShorterPathFromAnotherHostOffersLinksAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fast := crawlertest.NewSite(t, crawlertest.Routes{
			"/": crawlertest.Page("/1"), "/1": crawlertest.Page("/2"), "/2": crawlertest.Page("/moved"), "/moved": crawlertest.Redirect(301, "/3"),
			"/3": crawlertest.Page("/4"), "/4": crawlertest.Page("/5"), "/5": crawlertest.Page("/6"),
		}, crawlertest.InMemory(), crawlertest.Host("fast.test"))
		slow := crawlertest.NewSite(t, crawlertest.Delay(time.Second, crawlertest.Page(fast.URL+"/moved")), crawlertest.InMemory(), crawlertest.Host("slow.test"))
		config := following(depthLimit(3))
		config.Transport = crawlertest.Transport(fast, slow)
		result := crawlertest.Crawl(t, config, fast.URL, slow.URL)
		addsUp(t, result)
		requested(t, fast, "/", "/1", "/2", "/moved", "/3", "/4", "/5")
		equal(t, "depth", result.Record(fast.URL+"/5").Depth, 3)
		equal(t, "turned away", result.TurnedAway["depth"], 1)
	})
}

func TestLevelWaitsForARetry(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Routes{
		"/": crawlertest.Page("/flaky", "/long1"), "/flaky": crawlertest.InTurn(crawlertest.Status(500), crawlertest.Status(500), crawlertest.Page("/meet")),
		"/long1": crawlertest.Page("/long2"), "/long2": crawlertest.Page("/meet"), "/meet": crawlertest.Page(),
	})
	equal(t, "depth", crawlertest.Crawl(t, following(depthLimit(9), retrying(3)), site.URL).Record(site.URL+"/meet").Depth, 2)
}
