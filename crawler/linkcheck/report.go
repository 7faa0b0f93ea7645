package linkcheck

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/trawl/trawl/crawler"
)

// The kinds of error that a check adds to the crawler's.
const (
	KindAnchor    crawler.Kind = "anchor"    // the page has no such anchor
	KindMalformed crawler.Kind = "malformed" // the link is not a URL
)

// A Report is the result of a check. Its lists are sorted by URL.
type Report struct {
	// Broken holds the links that do not work.
	Broken []Finding
	// Unchecked holds those of which the check cannot tell, as when robots.txt forbids them or
	// the server turns crawlers away. Links that the user's filters leave out are in neither list.
	Unchecked []Finding
	// Requested counts the URLs that have a record.
	Requested int
}

// A Finding is a link that is broken or could not be checked.
type Finding struct {
	// URL is where the pages link to. It has a fragment only if that is what is wrong.
	URL string `json:"url"`
	// RedirectsTo is where URL's redirects end, if it has any. Status and Error are of that place.
	RedirectsTo string `json:"redirects_to,omitempty"`
	// Status is 0 if there was no answer.
	Status int            `json:"status"`
	Error  *crawler.Error `json:"error"`
	// LinkedFrom lists every page and style sheet that has the link, sorted. A seed may have none.
	LinkedFrom []string `json:"linked_from"`
}

// Report returns what has been found so far.
func (c *Checker) Report() Report {
	x := c.index
	x.mu.Lock()
	defer x.mu.Unlock()
	var report Report
	for _, t := range x.targets {
		if t.answered {
			report.Requested++
		}
		report.judge(t)
	}
	for _, t := range x.malformed {
		report.judge(t)
	}
	for _, findings := range [][]Finding{report.Broken, report.Unchecked} {
		slices.SortFunc(findings, func(a, b Finding) int { return cmp.Compare(a.URL, b.URL) })
	}
	return report
}

// judge adds what is wrong with the links to t.
func (r *Report) judge(t *target) {
	end, redirected, keepsFragment := t.destination()
	finding := func(url string, problem *crawler.Error, sources []*target) Finding {
		f := Finding{URL: url, Status: end.status, Error: problem, LinkedFrom: urlsWithinDepth(sources)}
		if redirected {
			f.RedirectsTo = end.url
		}
		return f
	}
	add := func(list *[]Finding, f Finding) {
		if len(f.LinkedFrom) > 0 || t.seed && f.URL == t.url {
			*list = append(*list, f)
		}
	}
	if t.truncated && t.withinDepth {
		problem := &crawler.Error{Kind: crawler.KindTooLarge, Message: "the page is too large for all its links to be checked"}
		r.Unchecked = append(r.Unchecked, finding(t.url, problem, nil))
	}

	if problem := end.problem(); problem != nil {
		var sources []*target
		for _, pages := range t.sources {
			sources = append(sources, pages...)
		}
		if inconclusive(problem.Kind, end.status) {
			add(&r.Unchecked, finding(t.url, problem, sources))
		} else {
			add(&r.Broken, finding(t.url, problem, sources))
		}
		return
	}
	if end.anchors == nil || !keepsFragment {
		return
	}
	for fragment, sources := range t.sources {
		switch {
		case end.anchors.has(fragment):
		case end.anchors.partial:
			problem := &crawler.Error{Kind: crawler.KindTooLarge, Message: "the page is too large to be searched for the anchor"}
			add(&r.Unchecked, finding(t.url+"#"+fragment, problem, sources))
		default:
			add(&r.Broken, finding(t.url+"#"+fragment, &crawler.Error{Kind: KindAnchor, Message: "the page has no such anchor"}, sources))
		}
	}
}

// destination follows rewrites and redirects to where a link to t ends.
func (t *target) destination() (end *target, redirected, keepsFragment bool) {
	keepsFragment = true
	// A loop is normally an error of its own, but not in a crawl that was cut short.
	for passed := []*target(nil); !slices.Contains(passed, t); {
		passed = append(passed, t)
		switch {
		case !t.entered && t.rewritten != nil:
			t = t.rewritten
		case t.failure == nil && t.redirect != nil:
			keepsFragment = keepsFragment && !t.replacesFragment
			t, redirected = t.redirect, true
		}
	}
	return t, redirected, keepsFragment
}

// problem returns why t is not known to work, or nil if it is or the user does not care.
func (t *target) problem() *crawler.Error {
	reason := "its page says nofollow, or has too many links"
	switch {
	case t.answered:
		return t.failure
	case t.entered:
		reason = "the check ended first"
	case t.filtered:
		return nil
	case t.refusal != "":
		reason = "turned away by " + t.refusal
	case len(t.url) > crawler.DefaultMaxURL:
		reason = "the URL is too long"
	}
	return &crawler.Error{Kind: crawler.KindSkipped, Message: reason}
}

// inconclusive reports whether a failure leaves open what a person with a browser would get.
func inconclusive(kind crawler.Kind, status int) bool {
	switch kind {
	case crawler.KindRobots, crawler.KindPrivateAddress, crawler.KindBlocked, crawler.KindAuth,
		crawler.KindSkipped, crawler.KindTooLarge, crawler.KindExtract:
		return true
	default:
		return status == http.StatusTooManyRequests
	}
}

func urlsWithinDepth(pages []*target) []string {
	urls := []string{}
	for _, page := range pages {
		if page.withinDepth {
			urls = append(urls, page.url)
		}
	}
	slices.Sort(urls)
	return slices.Compact(urls)
}
