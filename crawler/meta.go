package crawler

import "encoding/json"

// Meta is what a document says about itself.
type Meta struct {
	Description string `json:"description,omitempty"`
	Language    string `json:"language,omitempty"`
	// Canonical is absolute.
	Canonical  string      `json:"canonical,omitempty"`
	Alternates []Alternate `json:"alternates,omitempty"`
	// OpenGraph holds the first value of each og: property, keyed without that prefix.
	OpenGraph map[string]string `json:"opengraph,omitempty"`
	// JSONLD holds each valid block of JSON-LD.
	JSONLD []json.RawMessage `json:"jsonld,omitempty"`
	// Format, Width and Height describe an image, in pixels.
	Format string `json:"format,omitempty"`
	Width  int    `json:"width,omitempty"`
	Height int    `json:"height,omitempty"`
	// Pages is a PDF's page count.
	Pages int `json:"pages,omitempty"`
}

// An Alternate is another form of a page, for a language or for a kind of device.
type Alternate struct {
	URL      string `json:"url"`
	HrefLang string `json:"hreflang,omitempty"`
	Media    string `json:"media,omitempty"`
}
