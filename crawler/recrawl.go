package crawler

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"net/http"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/net/http/httpguts"

	"github.com/trawl/trawl/internal/store"
)

// askIfChanged makes a GET conditional on the version that an earlier pass read (RFC 9110 §13.1).
func askIfChanged(req *Request, previous *store.Entry) {
	if previous == nil || previous.Version == nil || req.Method != http.MethodGet {
		return
	}
	if req.Header == nil {
		req.Header = http.Header{}
	}
	for name, value := range map[string]string{"If-None-Match": previous.Version.ETag, "If-Modified-Since": previous.Version.LastModified} {
		if value != "" && httpguts.ValidHeaderFieldValue(value) {
			req.Header.Set(name, value)
		}
	}
}

// compare works out the version that a URL's answer leaves it with, and in a recrawl its change.
func (r *run) compare(res *Response, whole bool, out *result) {
	rec := &out.record
	var was *store.Version
	if out.previous != nil {
		was = out.previous.Version
	}
	var change Change
	switch {
	case whole && rec.Status == http.StatusNotModified && was != nil:
		change, out.stale = ChangeUnchanged, true
		refreshed := *was
		refreshed.ETag = cmp.Or(res.Header.Get("ETag"), was.ETag)
		out.version = &refreshed
	case whole && (rec.Status == http.StatusNotFound || rec.Status == http.StatusGone):
		change = ChangeGone
	case whole && rec.Status < http.StatusBadRequest && (rec.Error == nil || rec.Error.Kind == KindExtract):
		out.version, out.misread = versionOf(res, rec), was != nil && rec.Error != nil
		if change = ChangeChanged; was == nil {
			change = ChangeNew
		} else if bytes.Equal(was.Hash, out.version.Hash) {
			change = ChangeUnchanged
		}
	default:
		out.version, out.stale = was, was != nil
	}
	if r.manifest.Base > 1 {
		rec.Change = change
	}
}

func versionOf(res *Response, rec *Record) *store.Version {
	content := res.body
	if rec.Redirect != "" {
		content = []byte(rec.Redirect)
	}
	// Not xxh3, whose AVX-512 code for long inputs makes some Xeons slow the whole core down.
	hash := binary.BigEndian.AppendUint64(nil, xxhash.Sum64(content))
	v := &store.Version{Hash: hash, Title: rec.Title, NoIndex: rec.NoIndex, DuplicateOf: rec.DuplicateOf}
	// A page that could not be read must be sent again, changed or not.
	if rec.Error == nil && rec.Redirect == "" {
		v.ETag, v.LastModified = res.Header.Get("ETag"), res.Header.Get("Last-Modified")
	}
	return v
}
