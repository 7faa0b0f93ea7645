package main

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/middleware"
)

type hint struct {
	applies bool
	advice  string
}

// hints lists the outcomes that are likely to surprise, each with what to do about it.
func hints(o outcome) []hint {
	seedsOnly := o.Reason == crawler.ReasonFinished && o.Pages <= int64(len(o.plan.seeds))
	depthLimited := o.plan.flags.Changed("max-depth")
	failed := func(kind crawler.Kind) bool { return o.Failures[kind] > 0 }
	refused := func(name string) bool { return seedsOnly && !depthLimited && o.TurnedAway[name] > 0 }
	https := slices.ContainsFunc(o.plan.seeds, func(seed string) bool { return strings.HasPrefix(seed, "https:") })
	certificate := slices.ContainsFunc(o.trail.lines, func(line string) bool { return strings.Contains(line, "x509:") })
	return []hint{
		{refused(middleware.NameScope), "links led outside the scope. A wider --scope, such as domain or any, follows them."},
		{refused(middleware.NameInclude), "links matched no --include, which is searched in the whole URL."},
		{refused(middleware.NameExclude), "links matched an --exclude, which is searched in the whole URL, host included."},
		{seedsOnly && failed(crawler.KindRobots), "robots.txt kept the crawl out. If the site is yours, --ignore-robots overrides it."},
		{failed(crawler.KindPrivateAddress), "private addresses were refused. --allow-private permits them."},
		{!o.AnyPage && failed(crawler.KindTLS) && certificate, "--ca-cert FILE trusts a private certificate authority."},
		{!o.AnyPage && https && !certificate && (failed(crawler.KindTLS) || failed(crawler.KindConnect) || failed(crawler.KindProtocol)),
			"if the site has no HTTPS, begin the seed with http://."},
		{!o.AnyPage && failed(crawler.KindTimeout), "--timeout gives a slow server longer."},
		{failed(crawler.KindTooLarge), "some responses were too large. --max-body, --max-header and --max-tags raise the limits."},
		{failed(crawler.KindBlocked), "a bot wall refused some pages. Try a longer --delay, or ask the site's owner to let the crawler in."},
		{!o.AnyPage && o.Statuses[401] > 0 && !failed(crawler.KindAuth), "the site asks for credentials: see --user, --bearer, --login and --cookies."},
	}
}

func stateHints(o outcome) []hint {
	interrupted := o.Reason == crawler.ReasonStopped || o.Reason == crawler.ReasonCanceled
	return []hint{
		{o.kept && interrupted, "the same command resumes the crawl."},
		{o.kept && o.Reason == crawler.ReasonFailed && o.Recorded > 0, "once the cause is dealt with, the same command resumes the crawl."},
		{o.kept && o.Reason == crawler.ReasonPageLimit, "the page limit counts every run of this pass. A higher --max-pages goes on from here."},
		{!o.kept && interrupted && o.Pending > 0, "with --state DIR, a crawl that is stopped can be resumed."},
		{o.idle() && o.Failed == 0, "the stored crawl was already finished. --recrawl begins a new pass."},
		{o.idle() && o.Failed > 0, "the stored crawl was already finished. --recrawl begins a new pass, and --retry-failed asks again for the " +
			humanize.Comma(o.Failed) + " that failed."},
	}
}
