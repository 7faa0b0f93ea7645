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
		l.atMost("CPU against wget2 (this or the next)", r["trawl"].cpu()/r["wget2"].cpu(), 1, "×")
		l.atMost("CPU against the floor", r["trawl"].cpu()/r["floor"].cpu(), 1.5, "×")
		return nil
	}}
}
