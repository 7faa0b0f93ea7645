package main

func postgresDocsScenario() scenario {
	return docsScenario("pgdocs", "PostgreSQL docs", postgresDocs())
}

func pythonDocsScenario() scenario {
	return docsScenario("pydocs", "Python docs", docSet{debian: "python3.11-doc", root: "/usr/share/doc/python3.11-doc/html"})
}

// docsScenario reports on a site that has no targets.
func docsScenario(name, title string, set docSet) scenario {
	return scenario{name: name, title: title, run: func(l *lab) error {
		site, err := l.serveDocs(set, false)
		if err != nil {
			return err
		}
		r, err := l.race(site, site.trawl("trawl"), site.wget2(), site.floor(), site.colly())
		if err != nil {
			return err
		}
		l.note("CPU against wget2", r["trawl"].cpu()/r["wget2"].cpu(), "×")
		return nil
	}}
}
