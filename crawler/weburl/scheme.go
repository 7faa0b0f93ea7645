package weburl

import "bytes"

type scheme uint8

const (
	noScheme scheme = iota
	httpScheme
	httpsScheme
	otherScheme
)

// cutScheme splits a reference after its scheme's colon, if it has a scheme.
func cutScheme(ref []byte) (scheme, []byte) {
	if len(ref) == 0 || !isLetter(ref[0]) {
		return noScheme, ref
	}
	end := 1
	for end < len(ref) && classes[ref[end]]&inScheme != 0 {
		end++
	}
	if end == len(ref) || ref[end] != ':' {
		return noScheme, ref
	}
	switch name, rest := ref[:end], ref[end+1:]; {
	case bytes.EqualFold(name, []byte("https")):
		return httpsScheme, rest
	case bytes.EqualFold(name, []byte("http")):
		return httpScheme, rest
	default:
		return otherScheme, rest
	}
}

// prefix is what precedes the host in an http or https URL.
func (s scheme) prefix() string {
	if s == httpsScheme {
		return "https://"
	}
	return "http://"
}

func (s scheme) defaultPort() int {
	if s == httpsScheme {
		return 443
	}
	return 80
}
