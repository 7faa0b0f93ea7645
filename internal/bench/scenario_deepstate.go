package main

import "os"

func deepStateScenario() scenario {
	const pages, more = 1_000_000, 1000
	return scenario{name: "deepstate", title: "10 million known URLs with `--state`", long: true, run: func(l *lab) error {
		site, err := l.serveDeep()
		if err != nil {
			return err
		}
		first := site.trawl("trawl", pages, "--state", "state")
		resumed := site.trawl("trawl, resumed", pages+more, "--state", "state").checked(exactly(more))
		first.once, first.dir, resumed.once, resumed.dir = true, l.path("crawl"), true, l.path("crawl")
		if err := os.Mkdir(first.dir, 0o700); err != nil {
			return err
		}
		r, err := l.race(site, first, resumed)
		if err != nil {
			return err
		}
		l.atMost("peak memory", r[first.name].peak(), 300, " MB")
		l.atMost("a resume's first request, after", r[resumed.name].median(func(s sample) float64 { return s.traffic.first.Sub(s.Began).Seconds() }), 2, " s")
		return nil
	}}
}
