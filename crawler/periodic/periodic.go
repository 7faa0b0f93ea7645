// Package periodic recrawls on a schedule.
//
// Passes never overlap, and however many were missed, one runs. The schedule is counted from the
// start of the last pass, which the crawl's state keeps, so it holds across restarts.
package periodic

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/internal/store"
)

const (
	// inUseWait is how long to wait for a state that something else opened between two passes.
	inUseWait = time.Second
	// clockCheck bounds one sleep, since a timer does not count the time that a machine is suspended.
	clockCheck = time.Minute
)

// Config describes a crawl that is repeated.
type Config struct {
	// State keeps the crawl. It is closed between passes, so that it can be inspected.
	State crawler.State

	// Schedule says when a pass is due. The first is due at once.
	Schedule Schedule

	// Pass runs a new crawler, with new sinks, on State and in the given mode.
	Pass func(ctx context.Context, mode crawler.Mode) (crawler.Summary, error)

	// Waiting, if set, is told when the next pass is due, as the wait for it begins.
	Waiting func(until time.Time)
}

// Run runs passes until one fails or is stopped, or ctx ends. It returns the pass's error, nil,
// or ctx's cause.
//
// A pass that was interrupted is resumed at once. If Run has to begin by waiting, it first
// resumes the finished crawl, which requests nothing: settings and outputs that contradict the
// state then fail now, and not hours later.
func Run(ctx context.Context, config Config) error {
	if config.State == nil || config.Schedule == nil || config.Pass == nil {
		return errors.New("periodic: Config needs a State, a Schedule and a Pass")
	}
	for first := true; ctx.Err() == nil; first = false {
		stopped, err := config.step(ctx, first)
		if !first && errors.Is(err, store.ErrInUse) {
			sleepUntil(ctx, time.Now().Add(inUseWait))
		} else if stopped || err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// step runs a pass or waits for one. Each looks at the state afresh, as another process may have
// run a pass meanwhile.
func (c Config) step(ctx context.Context, first bool) (stopped bool, err error) {
	last, err := readManifest(ctx, c.State)
	switch {
	case err != nil:
		return false, err
	case last == nil && !first:
		return false, errors.New("periodic: the state no longer holds the crawl")
	case last == nil || last.Ended == "":
		return c.pass(ctx, crawler.ModeResume)
	}

	due := c.Schedule(last.Began)
	switch {
	case !due.After(last.Began):
		return false, fmt.Errorf("periodic: the schedule has no time after %s", last.Began.Format(time.RFC3339))
	case !due.After(time.Now()):
		return c.pass(ctx, crawler.ModeRecrawl)
	case first && last.Ended == string(crawler.ReasonFinished):
		return c.pass(ctx, crawler.ModeResume)
	}
	if c.Waiting != nil {
		c.Waiting(due)
	}
	sleepUntil(ctx, due)
	return false, nil
}

func (c Config) pass(ctx context.Context, mode crawler.Mode) (stopped bool, err error) {
	summary, err := c.Pass(ctx, mode)
	return summary.Reason == crawler.ReasonStopped, err
}

// readManifest returns nil if no crawl has begun.
func readManifest(ctx context.Context, state crawler.State) (*store.Manifest, error) {
	s, err := state.Open(ctx, store.ReadOnly)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	manifest, err := store.ReadManifest(ctx, s)
	if err := errors.Join(err, s.Close()); err != nil {
		return nil, fmt.Errorf("state: %w", err)
	}
	return manifest, nil
}

func sleepUntil(ctx context.Context, until time.Time) {
	for ctx.Err() == nil && time.Now().Before(until) {
		select {
		case <-time.After(min(time.Until(until), clockCheck)):
		case <-ctx.Done():
		}
	}
}
