package history_test

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/trawl/trawl/crawler"
	ct "github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/crawler/history"
	"github.com/trawl/trawl/crawler/state/disk"
	"github.com/trawl/trawl/crawler/state/postgres"
	"github.com/trawl/trawl/extractors"
	"github.com/trawl/trawl/internal/pgtest"
	"github.com/trawl/trawl/middleware"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func config(state crawler.State, mode crawler.Mode, extra ...crawler.Middleware) crawler.Config {
	return crawler.Config{
		State: state, Mode: mode, History: true, Extractors: []crawler.Extractor{extractors.Links()},
		Middleware: middleware.Standard(append(extra, middleware.Exclude(regexp.MustCompile(`\.zip$`)))...),
	}
}

func open(t *testing.T, state crawler.State) *history.Crawl {
	crawl := must(history.Open(t.Context(), state))
	t.Cleanup(func() { same(t, "closing", crawl.Close(), nil) })
	return crawl
}

func paths(site *ct.Site, entries []*history.Entry) string {
	var list []string
	for _, e := range entries {
		list = append(list, strings.TrimPrefix(e.URL, site.URL))
	}
	return strings.Join(list, " ")
}

// fates lists every URL, and checks that none comes twice and that they agree with the totals.
func fates(t *testing.T, site *ct.Site, crawl *history.Crawl) map[string]history.Fate {
	t.Helper()
	byPath, counts := map[string]history.Fate{}, map[history.Fate]int64{}
	for e, err := range crawl.All(t.Context()) {
		path := strings.TrimPrefix(must(e, err).URL, site.URL)
		same(t, "earlier fate of "+path, byPath[path], "")
		same(t, "explained fate of "+path, must(crawl.Explain(t.Context(), e.URL)).Fate, e.Fate)
		byPath[path] = e.Fate
		counts[e.Fate]++
	}
	s := must(crawl.Report(t.Context(), 0)).Stats
	same(t, "totals", []int64{counts[history.Page], counts[history.Redirect], counts[history.Failed], counts[history.Pending]},
		[]int64{s.Pages, s.Redirects, s.Failed, s.Pending})
	return byPath
}

func newHouse(t *testing.T) *ct.Site {
	return ct.NewSite(t, ct.Routes{
		"/robots.txt": ct.Text("User-agent: *\nDisallow: /no\n"),
		"/":           ct.Page("/hall/", "/hall/#top", "/", "/old", "/loop", "/copy"),
		"/hall/":      ct.Page("/room", "/no", "/x.zip", "/lost"),
		"/room":       ct.HTML("twice"),
		"/copy":       ct.HTML("twice"),
		"/old":        ct.Redirect(301, "/older"),
		"/older":      ct.Redirect(302, "/hall/"),
		"/loop":       ct.Redirect(302, "/loop"),
		"*":           ct.Status(404),
	})
}

func TestEveryKindOfState(t *testing.T) {
	for name, newState := range map[string]func(*testing.T) crawler.State{
		"memory": func(*testing.T) crawler.State { return nil },
		"disk":   func(t *testing.T) crawler.State { return disk.New(t.TempDir()) },
		"postgres": func(t *testing.T) crawler.State {
			return must(postgres.New(pgtest.Database(t), postgres.Options{Name: "house"}))
		},
	} {
		t.Run(name, func(t *testing.T) {
			state, site := newState(t), newHouse(t)
			c := ct.New(t, config(state, crawler.ModeResume))
			c.Crawl(site.URL)
			if state == nil {
				state = c.State()
			}
			crawl := open(t, state)
			same(t, "fates", fates(t, site, crawl), map[string]history.Fate{
				"/": "page", "/hall/": "page", "/room": "page", "/copy": "page", "/old": "redirect", "/older": "redirect",
				"/loop": "failed", "/no": "failed", "/lost": "failed", "/x.zip": "turned_away",
			})
			checkExplanations(t, site, crawl)
			checkReport(t, site, must(crawl.Report(t.Context(), 0)))
			checkGraph(t, site, crawl)
		})
	}
}

func checkExplanations(t *testing.T, site *ct.Site, crawl *history.Crawl) {
	explain := func(url string) *history.Explanation { return must(crawl.Explain(t.Context(), url)) }
	for _, typed := range []string{"/room", "room", site.URL + "/%72oom#x", " " + strings.TrimPrefix(site.URL, "http://") + "/a/../room\n"} {
		x := explain(typed)
		same(t, typed, []string{x.URL, paths(site, x.Path)}, []string{site.URL + "/room", "/ /hall/"})
		same(t, "attempts", len(x.Attempts), 1)
	}
	same(t, "refuser", explain("/x.zip").Refusal.By, middleware.NameExclude)
	same(t, "redirects", paths(site, explain("/old").Redirects), "/older /hall/")
	same(t, "loop", explain("/loop").Loop, true)
	for typed, want := range map[string]string{
		"/hall": "/hall/", "/Room": "/room", "/room?utm=1": "/room", "/nothing": "", "https" + site.URL[4:] + "/room": "/room",
	} {
		x := explain(typed)
		same(t, typed, []string{string(x.Fate), paths(site, x.Similar)}, []string{"unseen", want})
	}
	same(t, "above", explain("/hall/a/b").Above.URL, site.URL+"/hall/")
	for _, typed := range []string{"", "ftp://a.test/", "http://", "a b", "mailto:a@b.test"} {
		if _, err := crawl.Explain(t.Context(), typed); !errors.Is(err, history.ErrBadURL) {
			t.Errorf("%q: %v", typed, err)
		}
	}
}

func checkReport(t *testing.T, site *ct.Site, r *history.Report) {
	var groups, chains []string
	for _, g := range slices.Concat(r.Failures, r.TurnedAway, r.Duplicates) {
		groups = append(groups, strings.TrimPrefix(g.Name, site.URL)+" "+paths(site, g.Examples))
	}
	same(t, "groups", groups, []string{"http 404 /lost", "redirect_loop /loop", "robots /no", "exclude /x.zip", "/copy /room"})
	for _, chain := range r.Chains {
		chains = append(chains, paths(site, chain.Hops))
	}
	same(t, "chains", chains, []string{"/old /older /hall/", "/loop"})
	same(t, "depths", r.Depths, []history.Tally{{Pages: 1}, {Pages: 2, Redirects: 2, Failed: 1}, {Pages: 1, Failed: 2}})
	same(t, "host", r.Hosts[0].Total(), r.Stats.Entered)
	var timed int64
	for _, period := range r.Timeline.Periods {
		timed += period.Pages
	}
	same(t, "pages in the timeline", timed, r.Stats.Pages)
}

func checkGraph(t *testing.T, site *ct.Site, crawl *history.Crawl) {
	g := must(crawl.Graph(t.Context(), 0))
	var edges []string
	for _, edge := range g.Edges {
		edges = append(edges, paths(site, []*history.Entry{g.Nodes[edge.From], g.Nodes[edge.To]})+map[bool]string{true: " R"}[edge.Redirect])
	}
	same(t, "edges", edges, []string{
		"/ /copy", "/ /hall/", "/ /loop", "/ /old", "/hall/ /lost", "/hall/ /no", "/hall/ /room", "/loop /loop R", "/old /older R", "/older /hall/ R",
	})
	top := must(crawl.Graph(t.Context(), 2))
	same(t, "limited nodes", paths(site, top.Nodes), "/ /copy")
	same(t, "partial", []bool{g.Partial, top.Partial}, []bool{false, true})
}

func TestPasses(t *testing.T) {
	site := ct.NewSite(t, ct.Routes{
		"/":      ct.InTurn(ct.Page("/dropped", "/kept", "/x.zip"), ct.Page("/kept", "/new")),
		"/flaky": ct.InTurn(ct.Status(403), ct.Page()),
		"/new":   ct.Page("/flaky"),
		"*":      ct.Page(),
	})
	state := disk.New(t.TempDir())
	pass := func(mode crawler.Mode, want map[string]history.Fate, extra ...crawler.Middleware) {
		t.Helper()
		ct.Crawl(t, config(state, mode, extra...), site.URL)
		crawl := must(history.Open(t.Context(), state))
		defer crawl.Close()
		got := fates(t, site, crawl)
		for path, fate := range want {
			same(t, path, got[path], fate)
		}
	}
	pass(crawler.ModeResume, map[string]history.Fate{"/dropped": "page", "/x.zip": "turned_away"})
	pass(crawler.ModeRecrawl, map[string]history.Fate{"/kept": "pending", "/dropped": "not_reached"}, middleware.MaxPages(1))
	pass(crawler.ModeResume, map[string]history.Fate{"/kept": "page", "/dropped": "gone", "/x.zip": "not_reached", "/flaky": "failed"})
	pass(crawler.ModeRetryFailed, map[string]history.Fate{"/kept": "page", "/dropped": "gone", "/flaky": "page"})
	pass(crawler.ModeRecrawl, map[string]history.Fate{"/kept": "turned_away", "/dropped": "gone"}, middleware.MaxDepth(0))
}

func TestRunningCrawlWithAHeldRedirectAndARetry(t *testing.T) {
	site := ct.NewSite(t, ct.Routes{
		"/":     ct.Redirect(302, "/busy"),
		"/busy": ct.Header("Retry-After", "20", ct.Status(http.StatusServiceUnavailable)),
		"*":     ct.Status(404),
	})
	c := ct.New(t, config(nil, crawler.ModeResume))
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = c.Try(ctx, site.URL)
	}()
	defer func() { cancel(); <-ended }()

	crawl := open(t, c.State())
	for {
		if x, err := crawl.Explain(ctx, site.URL+"/busy"); err == nil && len(x.Attempts) > 0 {
			same(t, "status", x.Attempts[0].Status, 503)
			same(t, "put off", x.NotBefore.After(x.Attempts[0].At), true)
			break
		}
		select {
		case <-ended:
			t.Fatal("the retry was never seen")
		case <-time.After(5 * time.Millisecond):
		}
	}
	same(t, "fates", fates(t, site, crawl), map[string]history.Fate{"/": "pending", "/busy": "pending"})
	same(t, "redirects", paths(site, must(crawl.Explain(ctx, "/")).Redirects), "/busy")
}

func TestListsAreCutAndCountsAreNot(t *testing.T) {
	site := ct.NewSite(t, ct.Tree(700, 600))
	c := ct.New(t, config(nil, crawler.ModeResume, middleware.MaxPages(300)))
	c.Crawl(site.URL)
	crawl := open(t, c.State())
	r := must(crawl.Report(t.Context(), 3))
	same(t, "URLs", int64(len(fates(t, site, crawl))), r.Stats.Entered)
	slowest := 0.0
	for e, err := range crawl.All(t.Context()) {
		if must(e, err).Outcome != nil {
			slowest = max(slowest, e.Outcome.DurationMS)
		}
	}
	same(t, "slowest", []float64{float64(len(r.Slowest)), r.Slowest[0].Outcome.DurationMS}, []float64{3, slowest})
}

func TestParentsInACycleOrMissing(t *testing.T) {
	site := ct.NewSite(t, ct.Routes{"*": ct.Page()})
	c := ct.New(t, config(nil, crawler.ModeResume, crawler.Middleware{
		Name: "adder",
		Start: func(ctx context.Context, crawl *crawler.Crawl, _ *crawler.Middleware) (err error) {
			for path, parent := range map[string]string{"/a": "/b", "/b": "/a", "/c": "/sitemap.xml"} {
				err = errors.Join(err, crawl.Add(ctx, crawler.Request{URL: site.URL + path, Parent: site.URL + parent, Depth: 1}))
			}
			return err
		},
	}))
	c.Crawl(site.URL)
	crawl := open(t, c.State())
	same(t, "cycle", paths(site, must(crawl.Explain(t.Context(), "/a")).Path), "/b")
	same(t, "missing", must(crawl.Explain(t.Context(), "/c")).Path[0].Fate, history.Unseen)
}

func FuzzExplain(f *testing.F) {
	c := ct.New(f, config(nil, crawler.ModeResume))
	c.Crawl(ct.NewSite(f, ct.Tree(3, 2)).URL)
	crawl := must(history.Open(f.Context(), c.State()))
	for _, typed := range []string{"/1", "//", "a.test//b/?&&", "https://www./", "[::1]:80/%", "tel:+1", "?q"} {
		f.Add(typed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		x, err := crawl.Explain(t.Context(), typed)
		if err == nil {
			same(t, "fate of "+x.URL, must(crawl.Explain(t.Context(), x.URL)).Fate, x.Fate)
		} else if !errors.Is(err, history.ErrBadURL) {
			t.Error(err)
		}
	})
}

func TestMissingState(t *testing.T) {
	if _, err := history.Open(t.Context(), disk.New(t.TempDir())); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
