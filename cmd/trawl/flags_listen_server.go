package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/monitor"
)

const (
	// pollPatience is longer than an open page takes to ask for its next update.
	pollPatience  = 1500 * time.Millisecond
	shutdownGrace = time.Second
)

// A dashboard is the server of --listen. It outlasts the crawlers of a session.
type dashboard struct {
	*monitor.Monitor
	address listenAddress

	lastPoll atomic.Pointer[time.Time]
	polled   chan struct{} // unbuffered, so it tells only of an update that begins during a wait
}

// newCrawler makes a crawler, which the dashboard shows if there is one.
func (p *plan) newCrawler(config crawler.Config) (*crawler.Crawler, error) {
	if p.dashboard == nil {
		return crawler.New(config)
	}
	return p.dashboard.NewCrawler(config)
}

// serve opens the dashboard's port, if there is one, and serves it until stop is called.
func (s *session) serve(ctx context.Context) (stop func(), err error) {
	d := s.dashboard
	if d == nil {
		return func() {}, nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", d.address.String())
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		err = failed.Err // without the address again
	}
	if err != nil {
		return nil, fmt.Errorf("--listen %s: %w (port 0 takes any that is free)", d.address, err)
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	s.con.notice("The dashboard is at http://" + listenAddress{d.address.host, port}.String() + "/")

	d.polled = make(chan struct{})
	logger := s.config.Logger.Named("dashboard")
	errorLog, _ := zap.NewStdLogAt(logger, zap.WarnLevel) // it fails only for an unknown level
	server := &http.Server{
		Handler: d, ErrorLog: errorLog,
		ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: time.Minute, MaxHeaderBytes: 256 << 10,
	}
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			logger.Warn("the dashboard has stopped, and the crawl goes on: " + err.Error())
		}
	})
	return func() {
		d.awaitLastPoll(ctx)
		grace, cancel := context.WithTimeout(ctx, shutdownGrace)
		defer cancel()
		if server.Shutdown(grace) != nil {
			_ = server.Close() // its error is that of the listener, which is closed
		}
		serving.Wait()
	}, nil
}

func (d *dashboard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/api/dashboard" {
		d.lastPoll.Store(new(time.Now()))
		select {
		case d.polled <- struct{}{}:
		default:
		}
	}
	d.Monitor.ServeHTTP(w, r)
}

// awaitLastPoll lets a page that is open learn how the crawl ended.
func (d *dashboard) awaitLastPoll(ctx context.Context) {
	if last := d.lastPoll.Load(); last != nil {
		select {
		case <-d.polled:
		case <-time.After(time.Until(last.Add(pollPatience))):
		case <-ctx.Done():
		}
	}
}
