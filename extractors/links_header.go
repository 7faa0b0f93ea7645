package extractors

import (
	"iter"
	"strings"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/weburl"
)

// NextHeader follows the Link headers with rel="next" (RFC 8288) of a response of any type,
// which is how many APIs turn their pages. [Links] includes it.
func NextHeader() crawler.Extractor { return followNext }

func followNext(p *crawler.Page) error {
	for _, header := range p.Response.Header["Link"] {
		for target := range nextTargets(header) {
			// RFC 8288 §3.1: a <base> in the body does not apply.
			if url, err := weburl.Resolve(p.Request.URL, target); err == nil {
				p.Follow(url)
			}
		}
	}
	return nil
}

// nextTargets yields the targets in one Link header whose relation types include "next".
func nextTargets(header string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := header; rest != ""; {
			var target, params string
			linked := false
			if after, ok := strings.CutPrefix(strings.TrimLeft(rest, " \t"), "<"); ok {
				target, rest, linked = strings.Cut(after, ">")
			}
			params, rest = cutUnquoted(rest, ',')
			if linked && isNext(params) && !yield(target) {
				return
			}
		}
	}
}

// isNext reads a link's parameters. Only the first rel counts (RFC 8288 §3.3).
func isNext(params string) bool {
	for params != "" {
		var param string
		param, params = cutUnquoted(params, ';')
		name, value, _ := strings.Cut(param, "=")
		if !strings.EqualFold(strings.TrimSpace(name), "rel") {
			continue
		}
		for rel := range strings.FieldsSeq(strings.Trim(value, " \t\"'")) {
			if strings.EqualFold(rel, "next") {
				return true
			}
		}
		return false
	}
	return false
}

// cutUnquoted cuts s around the first separator that is outside a quoted string.
func cutUnquoted(s string, separator byte) (before, after string) {
	quoted := false
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\' && quoted:
			i++
		case c == separator && !quoted:
			return s[:i], s[i+1:]
		}
	}
	return s, ""
}
