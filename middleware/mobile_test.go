package middleware_test

import (
	"strings"
	"testing"

	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/middleware"
)

func TestMobileKeepsItsName(t *testing.T) {
	for agent, name := range map[string]string{
		"": "trawl", "shopbot/2 (+http://a.test; b)": "shopbot", "Mozilla/5.0 (compatible; shopbot/2)": "shopbot",
		"Mozilla/5.0 (X11) Gecko (compatible; shopbot/2)": "shopbot",
	} {
		inBubble(t, agent, func(t *testing.T) {
			site, _ := crawlSite(t, crawlertest.Routes{"/robots.txt": crawlertest.Text("User-agent: " + name + "\nDisallow: /no"), "/": crawlertest.Page("/no")},
				middleware.Mobile(), middleware.UserAgent(agent))
			wantPages(t, site, "/")
			for _, hit := range site.Hits() {
				if sent := hit.Header.Get("User-Agent"); strings.Count(sent, "Mobile") != 1 || !strings.Contains(sent, name) || hit.Header.Get("Sec-CH-UA-Mobile") != "?1" {
					t.Errorf("sent %v", hit.Header)
				}
			}
		})
	}
}
