package weburl

import "unicode/utf8"

const escapeLength = len("%FF")

// appendEscaped appends text, percent-encoding each character outside keep.
// Bytes that are not UTF-8 become U+FFFD, as they would in a browser.
func appendEscaped(dst, text []byte, keep class) []byte {
	for {
		plain := 0
		for plain < len(text) && classes[text[plain]]&keep != 0 {
			plain++
		}
		dst = append(dst, text[:plain]...)
		if plain == len(text) {
			return dst
		}
		r, size := utf8.DecodeRune(text[plain:])
		var encoded [utf8.UTFMax]byte
		for _, c := range utf8.AppendRune(encoded[:0], r) {
			dst = appendEscape(dst, c)
		}
		text = text[plain+size:]
	}
}

func appendEscape(dst []byte, c byte) []byte {
	const hex = "0123456789ABCDEF"
	return append(dst, '%', hex[c>>4], hex[c&0xF])
}

// leadingEscape decodes the escape that s starts with, if there is one.
func leadingEscape(s []byte) (c byte, ok bool) {
	if len(s) < escapeLength || s[0] != '%' {
		return 0, false
	}
	for _, digit := range s[1:escapeLength] {
		switch lower := digit | lowerCaseBit; {
		case '0' <= digit && digit <= '9':
			c = c<<4 | (digit - '0')
		case 'a' <= lower && lower <= 'f':
			c = c<<4 | (lower - 'a' + 10)
		default:
			return 0, false
		}
	}
	return c, true
}
