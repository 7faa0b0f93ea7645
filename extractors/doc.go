// Package extractors reads pages for a crawl: each function returns a [crawler.Extractor] to
// list in Config.Extractors. [Links] is the one that makes a crawl go beyond its seeds.
//
// An extractor of your own is a function of a [crawler.Page], and can do all that these do.
package extractors
