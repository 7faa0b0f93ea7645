package linkcheck

import (
	"encoding/hex"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
)

// An anchorSet holds the places of a page that a fragment can name.
type anchorSet struct {
	hashes []uint64 // sorted
	// partial says that the page was cut short, so that it may have more.
	partial bool
}

// has follows the HTML standard, "select the indicated part". A nil set has nothing.
func (s *anchorSet) has(fragment string) bool {
	if s == nil {
		return false
	}
	decoded := percentDecode(fragment)
	// GitHub and its like put a prefix before the IDs of their users' headings, and scroll by script.
	return fragment == "" || s.holds(fragment) || s.holds(decoded) || strings.EqualFold(decoded, "top") || s.holds("user-content-"+decoded)
}

func (s *anchorSet) holds(name string) bool {
	_, found := slices.BinarySearch(s.hashes, xxh3.HashString(name))
	return found
}

// percentDecode keeps a % that begins no escape, as the URL standard does and net/url does not.
func percentDecode(text string) string {
	var decoded []byte
	for {
		before, after, found := strings.Cut(text, "%")
		if !found {
			return string(decoded) + text
		}
		decoded = append(decoded, before...)
		if octet, err := hex.DecodeString(after[:min(2, len(after))]); err == nil && len(octet) == 1 {
			decoded, text = append(decoded, octet[0]), after[2:]
		} else {
			decoded, text = append(decoded, '%'), after
		}
	}
}

// fragmentOf returns what follows the # of a link, without the white space that URL parsers drop.
func fragmentOf(href string) string {
	_, fragment, _ := strings.Cut(href, "#")
	return strings.Map(func(r rune) rune {
		if r == '\t' || r == '\n' || r == '\r' {
			return -1
		}
		return r
	}, strings.TrimRightFunc(fragment, func(r rune) bool { return r <= ' ' }))
}

// anchorOf returns the part of a link's fragment that names an element: not a text directive
// (#:~:text=), nor the route of a single-page application (#/ or #!).
func anchorOf(href string) string {
	anchor, _, _ := strings.Cut(fragmentOf(href), ":~:")
	if strings.HasPrefix(anchor, "/") || strings.HasPrefix(anchor, "!") {
		return ""
	}
	return anchor
}
