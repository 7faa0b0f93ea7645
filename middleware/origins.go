package middleware

import (
	"context"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/weburl"
)

// seedOrigins decides where secrets may be sent. Unlike the scope, it does not grow when a seed
// redirects: a site must not be able to pass the user's credentials on.
type seedOrigins struct{ *seedSet }

// newSeedOrigins is for a Start hook, which should make admit its Admit hook.
func newSeedOrigins(ctx context.Context, crawl *crawler.Crawl) (seedOrigins, error) {
	seeds, err := newSeedSet(ctx, crawl, weburl.Origin)
	return seedOrigins{seeds}, err
}

// cover reports whether url is on a seed's origin, or is the https upgrade of an http seed with
// both on their default ports.
func (o seedOrigins) cover(url string) bool {
	if o.has(weburl.Origin(url)) {
		return true
	}
	host := weburl.Host(url)
	defaultPort := host == weburl.Hostname(url) || host[len(host)-1] == ']'
	return defaultPort && weburl.Scheme(url) == "https" && o.has("http://"+host)
}
