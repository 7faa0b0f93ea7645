package extractors

import "github.com/trawl/trawl/crawler"

// Must returns the extractor, and panics on an error. It is for selectors that are written in the
// program, as in Must(Follow("a.next")).
func Must(extract crawler.Extractor, err error) crawler.Extractor {
	if err != nil {
		panic(err)
	}
	return extract
}
