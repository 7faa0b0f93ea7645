package store

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"
)

// An Entry is the history of a URL that was fetched or turned away.
type Entry struct {
	Request
	// Depth and Parent are those of the shortest path known.
	Depth  int    `json:"depth"`
	Parent string `json:"parent,omitempty"`
	// Refusal is set if the URL was turned away and has not entered since.
	Refusal *Refusal `json:"refusal,omitempty"`
	// Outcome is the latest record, in brief, and Attempts is how it came about.
	Outcome  *Outcome  `json:"outcome,omitempty"`
	Attempts []Attempt `json:"attempts,omitempty"`
	// Version describes the last good answer. A failure that may pass leaves it, Target and Links as they were.
	Version *Version `json:"version,omitempty"`
	// Target is where the URL redirects.
	Target *Request `json:"target,omitempty"`
	// Links holds what the page led to, whether or not it was admitted.
	Links Links `json:"-"`
}

// A Refusal says what turned a URL away.
type Refusal struct {
	By   string `json:"by"`
	Rule string `json:"rule"`
	Pass int    `json:"pass"`
}

// An Outcome is the part of a record that is kept.
type Outcome struct {
	Pass        int       `json:"pass"`
	Status      int       `json:"status,omitempty"`
	ContentType string    `json:"content_type,omitempty"`
	Size        int64     `json:"size,omitempty"`
	Title       string    `json:"title,omitempty"`
	Redirect    string    `json:"redirect,omitempty"`
	ErrorKind   string    `json:"error_kind,omitempty"`
	Error       string    `json:"error,omitempty"`
	Attempts    int       `json:"attempts,omitempty"`
	FetchedAt   time.Time `json:"fetched_at,omitzero"`
	DurationMS  float64   `json:"duration_ms,omitempty"`
	NoIndex     bool      `json:"noindex,omitempty"`
	DuplicateOf string    `json:"duplicate_of,omitempty"`
	Change      string    `json:"change,omitempty"`
}

// An Attempt is one try at a URL.
type Attempt struct {
	At         time.Time `json:"at"`
	DurationMS float64   `json:"duration_ms"`
	Status     int       `json:"status,omitempty"`
	ErrorKind  string    `json:"error_kind,omitempty"`
	Error      string    `json:"error,omitempty"`
}

// A Version is what a recrawl needs of a good answer: how to tell whether it has changed, and
// what to say of it when the server answers 304.
type Version struct {
	ETag         string `json:"etag,omitempty"`
	LastModified string `json:"last_modified,omitempty"`
	Hash         []byte `json:"hash"`
	Title        string `json:"title,omitempty"`
	NoIndex      bool   `json:"noindex,omitempty"`
	DuplicateOf  string `json:"duplicate_of,omitempty"`
}

// AppendEntry appends the stored form of an entry: its links after their length, then the rest as JSON.
func AppendEntry(dst []byte, e *Entry) []byte {
	return appendJSON(appendField(dst, []byte(e.Links)), e)
}

// ParseEntry is the reverse of AppendEntry. The entry shares no memory with data.
func ParseEntry(data []byte) (*Entry, error) {
	links, data, ok := cutField(data)
	if !ok {
		return nil, fmt.Errorf("entry: %w", ErrDamaged)
	}
	e := new(Entry)
	if err := json.Unmarshal(data, e); err != nil {
		return nil, fmt.Errorf("entry: %w: %w", ErrDamaged, err)
	}
	if len(links) > 0 {
		e.Links = bytes.Clone(links)
	}
	return e, nil
}
