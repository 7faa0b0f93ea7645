// Package trawl is an embeddable web crawler: polite by default, exact after a crash, and fast.
//
// This package holds no code. A program imports four others:
//
//   - [github.com/trawl/trawl/crawler] is the engine, and the contracts for plugins.
//   - [github.com/trawl/trawl/middleware] decides which URLs are fetched, and how politely.
//   - [github.com/trawl/trawl/extractors] reads links and data from pages.
//   - [github.com/trawl/trawl/sinks] writes the records.
//
// Whatever needs a heavy dependency is in a subpackage of one of these, so that a program links
// only what it uses. The trawl command, in cmd/trawl, is a thin user of the same packages.
package trawl

// These make "go get" of the module's root fetch what the four main packages need.
import (
	_ "github.com/trawl/trawl/crawler"
	_ "github.com/trawl/trawl/extractors"
	_ "github.com/trawl/trawl/middleware"
	_ "github.com/trawl/trawl/sinks"
)
