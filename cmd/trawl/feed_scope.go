package main

import (
	"context"
	"sync"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/weburl"
	"github.com/trawl/trawl/middleware"
)

// A feedScope binds feeds by --exclude and by the hosts of --scope. --include and a prefix
// describe the pages that are wanted, and a feed that lists them seldom matches.
type feedScope struct {
	exclude crawler.Middleware

	mu sync.Mutex // an Admit hook is for one goroutine at a time
	// hosts is a scope of its own, which follows the seeds as the crawl's does.
	hosts crawler.Middleware
}

func newFeedScope(all []crawler.Middleware) *feedScope {
	s := &feedScope{hosts: middleware.Scope(middleware.ScopeHost)}
	for _, m := range all {
		switch {
		case m.Name == middleware.NameExclude:
			s.exclude = m
		case m.Name == middleware.NameScope && m.Fixed != string(middleware.ScopePrefix):
			s.hosts = m
		}
	}
	return s
}

// start leaves Admit out of the crawl's hooks, since only feeds are put to it.
func (s *feedScope) start(ctx context.Context, crawl *crawler.Crawl, m *crawler.Middleware) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.hosts.Start == nil {
		return nil
	}
	err := s.hosts.Start(ctx, crawl, &s.hosts)
	m.Review = s.hosts.Review
	return err
}

func (s *feedScope) allows(page, feed string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	admits := func(m crawler.Middleware) bool {
		return m.Admit == nil || m.Admit(&crawler.Request{URL: feed, Parent: page, Depth: 1}) == nil
	}
	return admits(s.exclude) && (weburl.Host(feed) == weburl.Host(page) || admits(s.hosts))
}
