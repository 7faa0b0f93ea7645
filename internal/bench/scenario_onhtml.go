package main

import "fmt"

func onHTMLScenario() scenario {
	return scenario{name: "onhtml", title: "JDK docs with an `OnHTML` callback", run: func(l *lab) error {
		site, err := l.serveDocs(jdkDocs(), false)
		if err != nil {
			return err
		}
		const selector = "h1"
		library := contender{name: "trawl, as a library", program: "internal/bench/contenders/onhtml", args: []string{selector, site.seed}, check: site.complete}
		r, err := l.race(site, library, site.colly("-field", selector))
		if err != nil {
			return err
		}
		ours, colly := r[library.name], r["colly"]
		if ours.figure("fields") < colly.figure("fields") && ours.pages() >= colly.pages() {
			return fmt.Errorf("trawl read %v fields, and colly %v", ours.figure("fields"), colly.figure("fields"))
		}
		l.atMost("CPU against colly", ours.cpu()/colly.cpu(), 0.2, "×")
		return nil
	}}
}
