package middleware_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/internal/store/storetest"
	"github.com/trawl/trawl/middleware"
)

func setting(next http.Handler, cookies ...string) http.Handler {
	for _, cookie := range slices.Backward(cookies) {
		next = crawlertest.Header("Set-Cookie", cookie, next)
	}
	return next
}

func cookiesAt(site *crawlertest.Site, target string) string {
	hits := site.Hits(target)
	if len(hits) == 0 {
		return "no request"
	}
	pairs := strings.Split(hits[len(hits)-1].Header.Get("Cookie"), "; ")
	slices.Sort(pairs)
	return strings.Join(pairs, "; ")
}

func TestCookies(t *testing.T) {
	inBubble(t, "where they go", func(t *testing.T) {
		www := serve(t, "www.site.test", crawlertest.Routes{
			"/robots.txt": setting(crawlertest.Status(404), "side=1"),
			"/a/b":        setting(crawlertest.Page("/a/c", "/d", "http://sub.site.test/"), "dir=a b", `all="q"; Path=/; Domain=site.test`, "tld=1; Domain=test", "own=site", "tls=1; Secure"),
		})
		sub := serve(t, "sub.site.test", crawlertest.Page())
		crawlertest.Crawl(t, standard(sites(www, sub), middleware.Scope(middleware.ScopeDomain), middleware.Headers(http.Header{"Cookie": {"own=user"}})), www.URL+"/a/b")
		same(t, "same directory", cookiesAt(www, "/a/c"), `all="q"; dir=a b; own=user; side=1`)
		same(t, "elsewhere", cookiesAt(www, "/d"), `all="q"; own=user; side=1`)
		same(t, "subdomain", cookiesAt(sub, "/"), `all="q"`)
	})
	inBubble(t, "bounded", func(t *testing.T) {
		many := []string{}
		for i := range 300 {
			many = append(many, fmt.Sprintf("c%03d=1", i))
		}
		site, _ := crawlSite(t, crawlertest.Routes{"/": setting(crawlertest.Page("/a"), append(many, "big="+strings.Repeat("x", 5000))...)})
		same(t, "cookies", cookiesAt(site, "/a"), strings.Join(many[120:], "; "))
	})
	for given, want := range map[string]string{"old": "long=1; session=caf\xe9; sid=rotated", "new": "gone=1; long=1; session=caf\xe9; sid=new"} {
		inBubble(t, "resumed with the "+given+" initial cookies", func(t *testing.T) {
			site := serve(t, "site.test", crawlertest.Routes{
				"/": setting(crawlertest.Page("/a"), "session=caf\xe9", "short=1; Max-Age=60", "long=1; Max-Age=99999999999", "sid=rotated", "gone=; Max-Age=0"),
			})
			state := storetest.NewMemory()
			for i, sid := range []string{"old", given} {
				initial := []*http.Cookie{{Name: "sid", Value: sid, Domain: "site.test"}, {Name: "gone", Value: "1", Domain: ".site.test"}}
				config := standard(sites(site), middleware.MaxPages(i+1), middleware.Cookies(middleware.CookieOptions{Initial: initial}))
				config.State = state
				crawlertest.Crawl(t, config, site.URL)
				time.Sleep(time.Hour)
			}
			same(t, "at first", cookiesAt(site, "/"), "gone=1; sid=old")
			same(t, "after the resume", cookiesAt(site, "/a"), want)
		})
	}
}
