// Package crawler is trawl's engine, and the contracts that plugins are written against.
//
// A [Crawler] is built from a [Config] that lists its [Middleware] (which URLs enter, and how
// they are requested), its [Extractor] functions (what is read from a page) and its [Sink]
// outputs. Callbacks such as [Crawler.OnHTML] emit items and follow links. [Crawler.Run] crawls
// to the end, and [Crawler.Records] gives the same crawl as an iterator.
//
// Every URL that enters a crawl ends in exactly one [Record]: a page, a redirect or a failure.
// A link that middleware turns away has none, and is counted in [Stats].
//
// The usual plugins are in the packages middleware, extractors and sinks. They use nothing but
// what this package exports.
package crawler
