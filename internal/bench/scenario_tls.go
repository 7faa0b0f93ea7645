package main

func tlsScenario() scenario {
	return scenario{name: "tls", title: "JDK docs over TLS, HTTP/2 and gzip", run: func(l *lab) error {
		site, err := l.serveDocs(jdkDocs(), true)
		if err != nil {
			return err
		}
		r, err := l.race(site, site.trawl("trawl"), site.wget2(), site.floor())
		if err != nil {
			return err
		}
		ofWget2, ofFloor := r["trawl"].cpu()/r["wget2"].cpu(), r["trawl"].cpu()/r["floor"].cpu()
		l.judge("CPU against wget2", ofWget2, "×", "at most 1×, or 1.5× the floor", ofWget2 <= 1 || ofFloor <= 1.5)
		l.note("CPU against the floor", ofFloor, "×")
		return nil
	}}
}
