package robots

import "strings"

// ProductToken returns the name by which a robots.txt addresses the crawler
// that sends userAgent: "trawl" for "trawl/0.1", and "name" for a browser's
// string that holds "(compatible; name/1.0)".
func ProductToken(userAgent string) string {
	token := leadingName(userAgent)
	if !strings.EqualFold(token, "Mozilla") {
		return token
	}
	// Going backwards passes over the "compatible; MSIE" of an old browser.
	parts := strings.Split(userAgent, ";")
	for i := len(parts) - 1; i > 0; i-- {
		before := strings.ToLower(strings.TrimSpace(parts[i-1]))
		if name := leadingName(parts[i]); name != "" && strings.HasSuffix(before, "compatible") {
			return name
		}
	}
	return token
}

// leadingName drops the version or comment after a name. RFC 9309 §2.2.1 has
// no digits or dots in names, but MJ12bot and archive.org_bot do.
func leadingName(s string) string {
	s = strings.TrimSpace(s)
	for i := range len(s) {
		if !isUnreserved(s[i]) {
			return s[:i]
		}
	}
	return s
}
