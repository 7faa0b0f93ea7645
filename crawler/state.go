package crawler

import (
	"context"
	"errors"
	"fmt"

	"github.com/trawl/trawl/internal/store"
)

// A State is a place where a crawl is kept. The packages under crawler/state provide them; the
// contract behind it is not open to other implementations.
type State interface {
	// Open is called by the crawler, which also closes what it returns.
	Open(ctx context.Context, access store.Access) (store.Store, error)
}

// A Mode says what a run does with a crawl that its [State] already holds. In every mode, a run
// that was interrupted is taken up again by the next run in the same mode.
type Mode int

const (
	// ModeResume goes on where the crawl stopped. On a finished crawl it requests nothing.
	ModeResume Mode = iota

	// ModeRetryFailed begins a pass over the URLs that failed, and whatever they lead to.
	ModeRetryFailed

	// ModeRecrawl begins a pass from the seeds, with conditional requests, and sets [Record.Change].
	// Extractors and callbacks do not see a page that answers 304; its stored links are followed.
	ModeRecrawl
)

func (m Mode) check(state State) error {
	switch {
	case m < ModeResume || m > ModeRecrawl:
		return fmt.Errorf("crawler: Config.Mode %d is unknown", m)
	case m != ModeResume && state == nil:
		return errors.New("crawler: Config.Mode needs a Config.State that holds the earlier pass")
	}
	return nil
}
