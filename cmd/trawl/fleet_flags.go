package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/trawl/trawl/crawler/state/postgres"
)

const defaultCrawlName = "default"

func isPostgresURL(target string) bool {
	scheme := strings.ToLower(addressScheme.FindString(target))
	return scheme == "postgres://" || scheme == "postgresql://"
}

func (l *stateLocation) registerName(f flagSet) {
	name := text("NAME", &l.fleet.Name)
	name.standard = defaultCrawlName
	f.add("name", "", name, "Which of the crawls in a PostgreSQL --state. All processes with the same name share one crawl.")
}

// registerWorker adds the flags of a command that works on the crawl.
func (l *stateLocation) registerWorker(f flagSet) {
	lease := duration(&l.fleet.Lease)
	lease.standard = durationText(postgres.DefaultLease)
	f.add("lease", "", lease, "With a PostgreSQL --state, how long this worker can be silent before others take over its hosts.")
	f.add("machine", "", text("NAME", &l.fleet.Machine),
		"With a PostgreSQL --state, the name under which this worker continues its own files. The default is the host name.")
}

func (l *stateLocation) inPostgres() (*postgres.State, error) {
	options := l.fleet
	options.Name = cmp.Or(options.Name, defaultCrawlName)
	state, err := postgres.New(l.target, options)
	if err != nil {
		return nil, fmt.Errorf("--state: %w", err)
	}
	return state, nil
}

// checkNoFleet refuses the flags of a fleet where there is none.
func (l *stateLocation) checkNoFleet() error {
	const needs = " needs --state postgres://…"
	switch {
	case l.fleet.Name != "":
		return errors.New("--name" + needs)
	case l.fleet.Lease != 0:
		return errors.New("--lease" + needs)
	case l.fleet.Machine != "":
		return errors.New("--machine" + needs)
	}
	return nil
}
