package crawlertest

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"
)

// A Site is a local server that notes each request. It closes when its test ends.
type Site struct {
	// URL is the site's origin, without a final slash.
	URL string

	name     string
	tls      bool
	inMemory bool
	server   *httptest.Server

	mu             sync.Mutex
	hits           []Hit
	inFlight, peak int
	connections    int
}

// A Hit is a request that a [Site] received.
type Hit struct {
	// Target is the path and query as they were sent, and Proto is as in "HTTP/2.0".
	Method, Target, Proto string
	Header                http.Header
	Body                  string
	At                    time.Time
}

// An Option changes how a [Site] is served.
type Option func(*Site)

// Host names the site, so that a crawl tells it from the others on 127.0.0.1. The name must
// end in ".test", for [Resolver] to know it.
func Host(name string) Option { return func(s *Site) { s.name = name } }

// TLS serves HTTPS, with HTTP/2. A crawl trusts the site through [Transport].
func TLS() Option { return func(s *Site) { s.tls = true } }

// InMemory serves without a socket, so that the site works inside testing/synctest. A crawl
// reaches it through [Transport]. Its name is site.test, unless [Host] gives another.
func InMemory() Option { return func(s *Site) { s.inMemory = true } }

// NewSite serves handler, which is usually [Routes] or a [Tree].
func NewSite(t testing.TB, handler http.Handler, options ...Option) *Site {
	t.Helper()
	s := &Site{}
	for _, option := range options {
		option(s)
	}
	ctx, endRequests := context.WithCancel(context.Background())
	s.server = &httptest.Server{Listener: s.listen(t), EnableHTTP2: s.tls, Config: &http.Server{
		Handler:     s.noting(handler),
		BaseContext: func(net.Listener) context.Context { return ctx },
		ConnContext: s.connected,
		ErrorLog:    log.New(t.Output(), "crawlertest: ", 0),
	}}
	scheme := "http://"
	if s.tls {
		scheme = "https://"
		s.server.StartTLS()
	} else {
		s.server.Start()
	}
	t.Cleanup(func() {
		endRequests()
		s.server.Close()
	})
	s.URL = scheme + s.name
	if !s.inMemory {
		host, port, _ := net.SplitHostPort(s.server.Listener.Addr().String())
		s.URL = scheme + net.JoinHostPort(cmp.Or(s.name, host), port)
	}
	return s
}

func (s *Site) listen(t testing.TB) net.Listener {
	t.Helper()
	if s.inMemory {
		s.name = cmp.Or(s.name, "site.test")
		return newPipeListener(s.name)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatalf("crawlertest: %v", err)
	}
	return listener
}

func (s *Site) connected(ctx context.Context, _ net.Conn) context.Context {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.connections++
	return ctx
}

func (s *Site) noting(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a hit shows as much as arrived
		r.Body = io.NopCloser(bytes.NewReader(body))

		s.mu.Lock()
		s.hits = append(s.hits, Hit{Method: r.Method, Target: r.RequestURI, Proto: r.Proto, Header: r.Header.Clone(), Body: string(body), At: time.Now()})
		s.inFlight++
		s.peak = max(s.peak, s.inFlight)
		s.mu.Unlock()
		defer func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.inFlight--
		}()
		next.ServeHTTP(w, r)
	})
}

// Hits returns the requests so far in order of arrival: those for the given targets, or all.
func (s *Site) Hits(targets ...string) []Hit {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.hits), func(hit Hit) bool {
		return len(targets) > 0 && !slices.Contains(targets, hit.Target)
	})
}

// Targets returns the target of each request so far, in order of arrival.
func (s *Site) Targets() []string {
	var targets []string
	for _, hit := range s.Hits() {
		targets = append(targets, hit.Target)
	}
	return targets
}

// Peak returns the most requests that the site has been answering at once.
func (s *Site) Peak() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.peak
}

// Connections returns how many connections the site has accepted.
func (s *Site) Connections() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.connections
}
