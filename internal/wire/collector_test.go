package wire

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gocolly/colly/v2"
	"github.com/gocolly/colly/v2/extensions"
	"github.com/gocolly/colly/v2/storage"
)

const latinPage = "<base href=/dir/><a href=next>caf\xe9</a>"

func latinSite(t *testing.T) (*site, *atomic.Int64) {
	hits := new(atomic.Int64)
	return newSite(t, http1, func(w http.ResponseWriter, r *http.Request) {
		hits.Add(1)
		w.Header().Set("Content-Type", "text/html; charset=iso-8859-1")
		w.Header().Set("X-Seen", strings.Join([]string{r.RequestURI, r.UserAgent(), r.Header.Get("A"), r.Header.Get("B"), r.Header.Get("C")}, " "))
		io.WriteString(w, latinPage)
	}), hits
}

func TestCollyCallbacks(t *testing.T) {
	s, _ := latinSite(t)
	var events []string
	note := func(format, value string) { events = append(events, fmt.Sprintf(format, value)) }
	c := newClient(t, Options{Collector: func(c *colly.Collector) {
		c.UserAgent = "mine"
		c.Headers = &http.Header{"A": {"default"}, "B": {"default"}}
		c.OnRequest(func(r *colly.Request) {
			note("request %s", r.URL.RequestURI())
			r.Headers.Set("C", "added")
			r.URL.RawQuery = "key=1"
			r.Ctx.Put("k", "kept")
		})
		c.OnResponseHeaders(func(r *colly.Response) { note("header %s", r.Headers.Get("Content-Type")) })
		c.OnResponse(func(r *colly.Response) { note("response %s", string(r.Body)) })
		c.OnHTML("a", func(e *colly.HTMLElement) { note("html %s", e.Text) })
		c.OnXML("//a", func(e *colly.XMLElement) { note("xml %s", e.Text) })
		c.OnScraped(func(r *colly.Response) { note("scraped %s", r.Ctx.Get("k")) })
	}})
	res := mustDo(t, c, Request{URL: s.URL + "/a%2Fb|c", Header: http.Header{"A": {"own"}, "User-Agent": {"bot"}}})
	equal(t, "events", strings.Join(events, "; "), "request /a%2Fb%7Cc; header text/html; charset=iso-8859-1; response "+
		latinPage+"; html café; xml café; scraped kept")
	equal(t, "the server saw", res.Header.Get("X-Seen"), "/a%2Fb|c?key=1 mine own default added")
	equal(t, "sent", res.Sent.Get("C"), "added")
	res.Release()
	equal(t, "a body that callbacks saw", string(res.Body), latinPage)
}

func TestUnseenBodyIsReleased(t *testing.T) {
	s, _ := latinSite(t)
	res := mustDo(t, newClient(t, Options{Collector: extensions.RandomUserAgent}), Request{URL: s.URL})
	equal(t, "a browser's agent", strings.HasPrefix(res.Sent.Get("User-Agent"), "Mozilla"), true)
	res.Release()
	equal(t, "released", res.Body == nil, true)
}

func TestOnError(t *testing.T) {
	var seen []string
	c := newClient(t, Options{Collector: func(c *colly.Collector) {
		c.ParseHTTPErrorResponse = false
		c.OnError(func(r *colly.Response, err error) {
			seen = append(seen, fmt.Sprintf("%d %s %v", r.StatusCode, r.Body, err))
		})
	}})
	mustDo(t, c, Request{URL: answerWith(t, "HTTP/1.0 404 X\r\n\r\ngone")})
	_, _ = c.Do(t.Context(), &Request{URL: answerWith(t, "HTTP/1.0 200 X\r\nContent-Length: 9\r\n\r\ncut")})
	equal(t, "errors", strings.Join(seen, "; "), "404 gone Not Found; 200  reading the body: unexpected EOF")
}

func TestAbortAndPanic(t *testing.T) {
	s, hits := latinSite(t)
	c := newClient(t, Options{Collector: func(c *colly.Collector) {
		act := func(stage string, r *colly.Request) {
			switch r.URL.Path {
			case "/abort/" + stage:
				r.Abort()
			case "/panic/" + stage:
				panic(stage)
			}
		}
		c.OnRequest(func(r *colly.Request) { act("request", r) })
		c.OnResponseHeaders(func(r *colly.Response) { act("header", r.Request) })
		c.OnHTML("a", func(e *colly.HTMLElement) { act("html", e.Request) })
	}})
	for i, stage := range []string{"request", "header"} {
		res, err := c.Do(t.Context(), &Request{URL: s.URL + "/abort/" + stage})
		equal(t, stage, err, ErrAborted)
		equal(t, "has a response", res != nil, i == 1)
		equal(t, "requests", hits.Load(), int64(i))
	}
	for _, stage := range []string{"request", "header", "html"} {
		_, err := c.Do(t.Context(), &Request{URL: s.URL + "/panic/" + stage})
		if p, ok := errors.AsType[*PanicError](err); !ok || p.Value != stage || !strings.Contains(string(p.Stack), "collector_test.go") {
			t.Errorf("%s: %v", stage, err)
		}
	}
	mustDo(t, c, Request{URL: s.URL})
}

func describe(list *[]string) func(Request) {
	return func(r Request) { *list = append(*list, fmt.Sprintf("%s %s %s %v", r.Method, r.URL, r.Body, r.Header)) }
}

func TestVisitFollows(t *testing.T) {
	s, hits := latinSite(t)
	onRequest := 0
	c := newClient(t, Options{Collector: func(c *colly.Collector) {
		extensions.Referer(c)
		c.OnRequest(func(r *colly.Request) {
			onRequest++
			equal(t, "Visit", r.Visit("early"), nil)
		})
		c.OnHTML("a", func(e *colly.HTMLElement) {
			equal(t, "Visit", e.Request.Visit(e.Attr("href")), nil)
			equal(t, "Post", e.Request.Post("form", map[string]string{"a": "b"}), nil)
			equal(t, "Collector.Visit is refused", errors.Is(c.Clone().Visit(s.URL), errStrayVisit), true)
		})
	}})
	var followed []string
	req := Request{URL: s.URL + "/", Follow: describe(&followed)}
	res := mustDo(t, c, req)
	_ = c.Element(&req, res, "", req.Follow).Request.Visit("late")
	for i, want := range []string{
		"GET ~/early  map[]",
		"GET ~/dir/next  map[Referer:[~/]]",
		"POST ~/dir/form a=b map[Content-Type:[application/x-www-form-urlencoded] Referer:[~/]]",
		"GET ~/late  map[Referer:[~/]]",
	} {
		equal(t, "followed", followed[i], strings.ReplaceAll(want, "~", s.URL))
	}
	equal(t, "requests", hits.Load(), 1)
	equal(t, "OnRequest calls", onRequest, 1)
	mustDo(t, c, Request{URL: s.URL}) // with no Follow
}

func TestElementWithoutExchange(t *testing.T) {
	c := newClient(t, Options{})
	for base, want := range map[string]string{
		"":                           "http://a.test/a%2Fb%7Cc/100%25/?q",
		"http://b.test/x&amp;y/page": "http://b.test/x&amp;y/page?q",
	} {
		var followed []string
		r := c.Element(&Request{URL: "http://a.test/a%2Fb|c/100%/"}, &Response{Status: 200}, base, describe(&followed))
		r.Headers.Set("A", "b")
		equal(t, "page", fmt.Sprint(r.StatusCode, r.Request.Method, r.Request.URL.Host), "200GETa.test")
		equal(t, "Visit", r.Request.Visit("?q"), nil)
		equal(t, "followed", strings.Join(followed, ";"), "GET "+want+"  map[]")
	}
}

func TestRefusedSettings(t *testing.T) {
	filters := []*regexp.Regexp{regexp.MustCompile("a")}
	for name, setUp := range map[string]func(*colly.Collector){
		"MaxDepth":             colly.MaxDepth(1),
		"AllowedDomains":       colly.AllowedDomains("a"),
		"DisallowedDomains":    colly.DisallowedDomains("a"),
		"URLFilters":           colly.URLFilters(filters...),
		"DisallowedURLFilters": colly.DisallowedURLFilters(filters...),
		"MaxRequests":          colly.MaxRequests(1),
		"Async":                colly.Async(),
		"MaxBodySize":          colly.MaxBodySize(10 << 20),
		"CacheDir":             colly.CacheDir(t.TempDir()),
		"CacheExpiration":      colly.CacheExpiration(time.Hour),
		"TraceHTTP":            colly.TraceHTTP(),
		"DetectCharset":        colly.DetectCharset(),
		"CheckHead":            colly.CheckHead(),
		"AllowURLRevisit":      colly.AllowURLRevisit(),
		"Context":              colly.StdlibContext(t.Context()),
		"DisableCookies":       (*colly.Collector).DisableCookies,
		"IgnoreRobotsTxt":      func(c *colly.Collector) { c.IgnoreRobotsTxt = false },
		"Limit":                func(c *colly.Collector) { _ = c.Limit(&colly.LimitRule{DomainGlob: "*"}) },
		"SetClient":            func(c *colly.Collector) { c.SetClient(&http.Client{}) },
		"WithTransport":        func(c *colly.Collector) { c.WithTransport(transportFunc(nil)) },
		"SetProxyFunc":         func(c *colly.Collector) { c.SetProxyFunc(nil) },
		"SetRequestTimeout":    func(c *colly.Collector) { c.SetRequestTimeout(time.Second) },
		"SetRedirectHandler":   func(c *colly.Collector) { c.SetRedirectHandler(nil) },
		"SetStorage":           func(c *colly.Collector) { _ = c.SetStorage(&storage.InMemoryStorage{}) },
		"SetCookies":           func(c *colly.Collector) { _ = c.SetCookies("http://a.test", nil) },
		"Visit":                func(c *colly.Collector) { _ = c.Visit("http://a.test") },
		"panic":                func(*colly.Collector) { panic("oops") },
	} {
		_, err := NewClient(Options{Collector: setUp})
		if err == nil || !strings.Contains(err.Error(), name) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
