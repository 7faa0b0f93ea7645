package main

import (
	"fmt"
	"os"
	"strings"
)

func historyScenario() scenario {
	return scenario{name: "history", title: "Questions about the stored JDK crawl", run: func(l *lab) error {
		site, err := l.serveDocs(jdkDocs(), false)
		if err != nil {
			return err
		}
		dir, err := os.MkdirTemp(l.dir, "history-")
		if err != nil {
			return err
		}
		crawl := site.trawl("(stored crawl)", "--state", "state")
		crawl.dir = dir
		if _, err := l.runOnce(site, crawl); err != nil {
			return err
		}
		ask := func(name, want string, args ...string) contender {
			return contender{name: name, program: trawlPackage, args: append(args, "--state", "state"), dir: dir, check: func(s sample) error {
				if !strings.Contains(s.stdout, want) {
					return fmt.Errorf("its output lacks %q", want)
				}
				return nil
			}}
		}
		r, err := l.race(nil,
			ask("explain", "Path from a seed", "explain", "/java.base/java/util/class-use/Map.Entry.html"),
			ask("report", "Slowest pages", "report"),
			contender{name: "graph as a page", program: trawlPackage, args: []string{"graph", "--state", "state", "--out", "graph.html"}, dir: dir},
		)
		if err != nil {
			return err
		}
		l.atMost("explain", r["explain"].wall(), 0.5, " s")
		l.atMost("report", r["report"].wall(), 5, " s")
		return nil
	}}
}
