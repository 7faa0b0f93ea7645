package main

import (
	"strings"
	"testing"

	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/internal/pgtest"
)

func TestACrawlInPostgresIsResumedListedAndDropped(t *testing.T) {
	db, site := pgtest.Database(t), crawlertest.NewSite(t, crawlertest.Tree(7, 2))
	crawl := func(flags ...string) result {
		return trawl(t, append([]string{"crawl", site.URL, "--state", db, "-o", db}, flags...)...)
	}
	listed := func(want string) {
		t.Helper()
		_, rows, _ := strings.Cut(trawl(t, "list", "--state", db).want(0).stdout, "\n")
		if got := strings.Join(strings.Fields(rows), " "); got != want {
			t.Errorf("listed %q, want %q", got, want)
		}
	}
	listed("")
	crawl("--max-pages", "1").want(0, "page limit")
	crawl("--name", "whole").want(0, "Finished")
	crawl("--name", "whole", "--scope", "any").want(statusFailed, "scope")
	listed("default page limit 0 1 1 0 2 whole finished 0 1 7 0 0")
	crawl().want(0, "Finished").without("Warning")
	if got := pgtest.Column[int](t, db, "select count(*) from pages")[0]; got != 14 {
		t.Errorf("%d rows, want 14", got)
	}

	trawl(t, "drop", "--state", db).want(statusUsage, "--name")
	trawl(t, "drop", "--state", db, "--name", "whole").want(0, "Dropped whole")
	trawl(t, "drop", "--state", db, "--name", "whole").want(statusFailed, "no crawl of that name")
	listed("default finished 0 1 7 0 0")

	// The name is free for a new crawl, whose rows join the old ones.
	crawl("--name", "whole").want(0, "Finished")
}

func TestFleetUsage(t *testing.T) {
	const db = "postgres://u:hunter2@127.0.0.1:port/db"
	crawl := "crawl " + anyPage(t).URL
	for line, want := range map[string]string{
		crawl + " --name a":                              "--name needs --state postgres://",
		crawl + " --lease 5s --state " + t.TempDir():     "--lease needs --state postgres://",
		crawl + " --state " + db:                         "--state: the URL is malformed",
		crawl + " --state postgres://127.0.0.1 --name /": "the name of the crawl",
		"list":                        "--state must be a postgres:// URL",
		"list " + db:                  "takes only flags",
		"drop --name a --state " + db: "--state: the URL",
	} {
		trawl(t, strings.Fields(line)...).want(statusUsage, want).without("hunter2")
	}
}
