package middleware

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/trawl/trawl/crawler"
)

// Include turns away each URL in which none of the patterns is found. Seeds are exempt, and so
// are their own redirects. With no pattern, it turns nothing away.
func Include(patterns ...*regexp.Regexp) crawler.Middleware {
	patterns = slices.Clone(patterns)
	sources, err := sourcesOf(patterns)
	if err != nil {
		return invalid(NameInclude, err)
	}
	unmatched := errors.New("does not match " + strings.Join(sources, " or "))
	return crawler.Middleware{Name: NameInclude, Fixed: describeSet(sources), Admit: func(req *crawler.Request) error {
		if len(patterns) == 0 || inSeedChain(req) || firstMatch(patterns, req.URL) >= 0 {
			return nil
		}
		return unmatched
	}}
}

// Exclude turns away each URL in which one of the patterns is found. Seeds are exempt, but the
// URLs that they redirect to are not.
func Exclude(patterns ...*regexp.Regexp) crawler.Middleware {
	patterns = slices.Clone(patterns)
	sources, err := sourcesOf(patterns)
	if err != nil {
		return invalid(NameExclude, err)
	}
	return crawler.Middleware{Name: NameExclude, Fixed: describeSet(sources), Admit: func(req *crawler.Request) error {
		if i := firstMatch(patterns, req.URL); i >= 0 && !req.IsSeed() {
			return errors.New("matches " + sources[i])
		}
		return nil
	}}
}

func firstMatch(patterns []*regexp.Regexp, url string) int {
	return slices.IndexFunc(patterns, func(p *regexp.Regexp) bool { return p.MatchString(url) })
}

func sourcesOf(patterns []*regexp.Regexp) ([]string, error) {
	sources := make([]string, len(patterns))
	for i, pattern := range patterns {
		if pattern == nil {
			return nil, fmt.Errorf("pattern %d is nil", i+1)
		}
		sources[i] = pattern.String()
	}
	return sources, nil
}

// describeSet is the [crawler.Middleware.Fixed] of patterns whose order does not matter.
func describeSet(patterns []string) string {
	if len(patterns) == 0 {
		return ""
	}
	return fmt.Sprintf("%#q", slices.Compact(slices.Sorted(slices.Values(patterns))))
}
