package postgres_test

import (
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/trawl/trawl/crawler"
	web "github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/extractors/dedupe"
	"github.com/trawl/trawl/middleware"
)

func TestCopiesThatWorkersReadAtOnceHaveOneOriginal(t *testing.T) {
	var asked sync.WaitGroup
	asked.Add(3)
	f := newFleet(t, 3, func(*fleet, int) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			asked.Done()
			asked.Wait()
			web.Text("the same on every host")(w, r)
		})
	})
	f.use = []crawler.Middleware{dedupe.Exact()}
	records, copies := f.wait(f.together(3)...), map[string]int{}
	for _, record := range records {
		copies[record.DuplicateOf]++
	}
	expect(t, "originals", copies[""], 1)
	for url, record := range records {
		if record.DuplicateOf == "" {
			expect(t, "copies of the original", copies[url], 2)
		}
	}
}

func TestWorkersLogInOneAtATime(t *testing.T) {
	// Only the latest form can be submitted, and only the latest session is good.
	var form, session atomic.Int64
	f := newFleet(t, 3, func(f *fleet, _ int) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.Method == http.MethodPost && r.FormValue("token") != fmt.Sprint(form.Load()):
				w.WriteHeader(http.StatusForbidden)
			case r.Method == http.MethodPost:
				w.Header().Set("Set-Cookie", fmt.Sprintf("session=%d; Domain=fleet.test", session.Add(1)))
			case r.URL.Path == "/login":
				w.Header().Set("Content-Type", "text/html")
				fmt.Fprintf(w, `<form method=post><input type=hidden name=token value=%d><input type=password name=password></form>`, form.Add(1))
				time.Sleep(300 * time.Millisecond)
			case r.Header.Get("Cookie") != fmt.Sprint("session=", session.Load()):
				w.WriteHeader(http.StatusUnauthorized)
			}
		})
	})
	f.use = []crawler.Middleware{middleware.Login(middleware.LoginOptions{URL: f.at(0, "/login"), Fields: url.Values{"password": {"secret"}}})}
	records := f.wait(f.together(3)...)
	for _, seed := range f.seeds {
		expect(t, seed, records[seed].Status, http.StatusOK)
	}
}
