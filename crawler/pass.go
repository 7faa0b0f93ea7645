package crawler

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/trawl/trawl/crawler/weburl"
	"github.com/trawl/trawl/internal/store"
)

// choosePass sets the manifest of the pass that this run works on: the stored one, or a new one
// if the mode asks for it. It returns the batch that makes this so.
func (r *run) choosePass(ctx context.Context, seeds []arrival) (*store.Batch, error) {
	stored, err := store.ReadManifest(ctx, r.store)
	if err != nil {
		return nil, stateError(err)
	}
	given, batch, mode := r.describe(seeds), new(store.Batch), r.config.Mode
	if stored == nil {
		if mode == ModeRetryFailed {
			return nil, errors.New("state: it holds no crawl whose failures could be retried")
		}
		stored = given
	} else if err := contradiction(stored, given); err != nil {
		return nil, stateError(err)
	} else if interrupted := stored.Ended == "" && stored.Mode == given.Mode; mode == ModeResume || interrupted {
		r.manifest = stored
		return batch, nil
	} else {
		if err := r.awaitSolitude(r.background); err != nil {
			return nil, stateError(err)
		}
		stored.Pass, stored.Mode, stored.Ended = stored.Pass+1, given.Mode, ""
		if mode == ModeRecrawl {
			stored.Base, stored.Began, stored.Swept, batch.ClearQueue = stored.Pass, given.Began, false, true
		}
	}
	r.manifest, batch.Values = stored, map[string][]byte{store.ManifestKey: stored.Encode()}
	return batch, nil
}

// describe returns the manifest of a crawl that began with this run.
func (r *run) describe(seeds []arrival) *store.Manifest {
	ids := make([]weburl.ID, len(seeds))
	for i, seed := range seeds {
		ids[i] = seed.ID()
	}
	slices.SortFunc(ids, func(a, b weburl.ID) int { return bytes.Compare(a[:], b[:]) })
	ids = slices.Compact(ids)
	digest := sha256.New()
	for _, id := range ids {
		digest.Write(id[:])
	}

	now := time.Now().UTC()
	m := &store.Manifest{
		Name:  now.Format("20060102-150405-") + strings.ToLower(rand.Text()[:6]),
		Seeds: r.seeds[:min(len(r.seeds), 10)], SeedCount: len(ids), SeedDigest: hex.EncodeToString(digest.Sum(nil)),
		Fixed: map[string]string{}, Pass: 1, Base: 1, Mode: int(r.config.Mode), Began: now,
	}
	if r.shared != nil {
		m.Name = r.shared.Name()
	}
	for _, middleware := range r.middleware {
		if middleware.Fixed != "" {
			m.Fixed[middleware.Name] = strings.ToValidUTF8(middleware.Fixed, "\uFFFD")
		}
	}
	return m
}

func contradiction(stored, given *store.Manifest) error {
	if stored.SeedDigest != given.SeedDigest {
		return fmt.Errorf("%w: its seeds are %s, not %s", ErrMismatch, describeSeeds(stored), describeSeeds(given))
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(stored.Fixed)), slices.Sorted(maps.Keys(given.Fixed))) {
		if was, is := stored.Fixed[name], given.Fixed[name]; was != is {
			return fmt.Errorf("%w: its %s is %s, not %s", ErrMismatch, name, cmp.Or(was, "unset"), cmp.Or(is, "unset"))
		}
	}
	return nil
}

func describeSeeds(m *store.Manifest) string {
	shown := m.Seeds[:min(len(m.Seeds), m.SeedCount, 3)]
	if more := m.SeedCount - len(shown); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), more)
	}
	return strings.Join(shown, ", ")
}
