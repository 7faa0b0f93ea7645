package main

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

func broadScenario() scenario {
	const hosts, pages, latency = 1000, 30, 200 * time.Millisecond
	return scenario{name: "broad", title: "1,000 hosts of 30 pages, 200 ms an answer", run: func(l *lab) error {
		var paths []string
		for i := range pages {
			paths = append(paths, "/"+strconv.Itoa(i))
		}
		page := pageOf(paths...)
		var busy sync.Map
		var overlapped atomic.Bool
		site := l.serve(func(r *http.Request) string {
			if _, already := busy.LoadOrStore(r.Host, true); already {
				overlapped.Store(true)
			}
			defer busy.Delete(r.Host)
			time.Sleep(latency)
			return page
		})
		addresses, err := site.listen(hosts)
		if err != nil {
			return err
		}
		var seeds, lists []string
		for _, address := range addresses {
			origin := "http://" + address
			seeds, lists = append(seeds, origin+paths[0]), append(lists, origin+"/robots.txt "+origin+strings.Join(paths, " "+origin))
		}
		if err := errors.Join(l.writeLines("seeds.txt", seeds), l.writeLines("urls.txt", lists)); err != nil {
			return err
		}
		polite := func(s sample) error {
			if overlapped.Swap(false) {
				return errors.New("a host had two requests at once")
			}
			return exactly(hosts * pages)(s)
		}
		r, err := l.race(site,
			trawl("trawl", "--seeds", l.path("seeds.txt"), "--per-host", "1", "--concurrency", strconv.Itoa(hosts)).checked(polite),
			contender{name: "floor", program: floorPackage, args: []string{"-workers", strconv.Itoa(hosts), l.path("urls.txt")}, check: polite})
		if err != nil {
			return err
		}
		l.atMost("wall time (politeness allows 6.2 s)", r["trawl"].wall(), 1.15*((pages+1)*latency).Seconds(), " s")
		l.atMost("peak memory", r["trawl"].peak(), 250, " MB")
		return nil
	}}
}
