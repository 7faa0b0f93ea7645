package robots

import "strings"

const (
	tokenCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-"
	digits          = "0123456789"
)

// ProductToken returns the name by which a robots.txt addresses the crawler
// that sends userAgent: "trawl" for "trawl/0.1", and "name" for a browser's
// string that holds "(compatible; name/1.0)". A name that is not a valid
// token is cut as it is in the file, so "MJ12bot" gives "MJ12".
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

// leadingName returns the product token that s starts with. RFC 9309 §2.2.1
// ends a token at a digit; keeping the digits there tells bot1 from bot2.
func leadingName(s string) string {
	s = strings.TrimSpace(s)
	rest := strings.TrimLeft(strings.TrimLeft(s, tokenCharacters), digits)
	return s[:len(s)-len(rest)]
}

// addresses reports whether the value of a User-agent line names token, with
// or without the digits that RFC 9309 does not count as part of it.
func addresses(agent, token string) bool {
	name := leadingName(agent)
	return token != "" && (strings.EqualFold(name, token) || strings.EqualFold(strings.TrimRight(name, digits), token))
}
