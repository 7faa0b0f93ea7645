package robots

import (
	"strconv"
	"strings"
)

// canonical spells literal text so that equivalent paths are equal (RFC 9309
// §2.2.2): unreserved characters stand for themselves, delimiters stay as they
// are, and all else is escaped in upper case. That includes "*" and "$", which
// a rule must escape to mean them literally (§2.2.3).
//
// It allocates only if the spelling changes or is longer than 512 bytes.
func canonical(text string) string {
	const hex = "0123456789ABCDEF"
	spelled := make([]byte, 0, 512)
	for rest := text; rest != ""; {
		c, size := firstByte(rest)
		if isUnreserved(c) || size == 1 && isDelimiter(c) {
			spelled = append(spelled, c)
		} else {
			spelled = append(spelled, '%', hex[c>>4], hex[c&0xF])
		}
		rest = rest[size:]
	}
	if string(spelled) == text {
		return text
	}
	return string(spelled)
}

// firstByte returns the byte that s starts with, decoded if it is escaped.
func firstByte(s string) (c byte, size int) {
	if s[0] == '%' && len(s) >= len("%FF") {
		if n, err := strconv.ParseUint(s[1:3], 16, 8); err == nil {
			return byte(n), len("%FF")
		}
	}
	return s[0], 1
}

// isUnreserved is RFC 3986 §2.3.
func isUnreserved(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' ||
		c == '-' || c == '.' || c == '_' || c == '~'
}

// isDelimiter reports whether c means something else than its escape. The
// apostrophe is left out because normal form escapes it in a query. A stray "%"
// is kept, so that "/*%" matches any escape.
func isDelimiter(c byte) bool {
	return strings.IndexByte("/?&=:@!()+,;[]%", c) >= 0
}
