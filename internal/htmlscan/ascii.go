package htmlscan

import "bytes"

// A class is a set of the roles that a byte can have in markup.
type class uint8

const (
	space class = 1 << iota
	slash
	closeAngle
	equalsSign
	letter
	digit

	endsTagName       = space | slash | closeAngle
	endsAttributeName = endsTagName | equalsSign
	endsUnquotedValue = space | closeAngle
)

var classes = func() [256]class {
	table := [256]class{
		' ': space, '\t': space, '\n': space, '\f': space, '\r': space,
		'/': slash, '>': closeAngle, '=': equalsSign,
	}
	for c := 'a'; c <= 'z'; c++ {
		table[c], table[c-'a'+'A'] = letter, letter
	}
	for c := '0'; c <= '9'; c++ {
		table[c] = digit
	}
	return table
}()

// hasClass reports whether b has a byte at pos, and it is in the class.
func hasClass(b []byte, pos int, c class) bool {
	return uint(pos) < uint(len(b)) && classes[b[pos]]&c != 0
}

// hasByte reports whether b has the byte c at pos.
func hasByte(b []byte, pos int, c byte) bool {
	return uint(pos) < uint(len(b)) && b[pos] == c
}

// skipWhile returns the first offset from pos of a byte outside the class, or len(b).
func skipWhile(b []byte, pos int, c class) int {
	for hasClass(b, pos, c) {
		pos++
	}
	return pos
}

// skipUntil returns the first offset from pos of a byte in the class, or len(b).
func skipUntil(b []byte, pos int, c class) int {
	for uint(pos) < uint(len(b)) && classes[b[pos]]&c == 0 {
		pos++
	}
	return pos
}

// find returns the first offset from pos of c, or len(b).
func find(b []byte, pos int, c byte) int {
	if i := bytes.IndexByte(b[pos:], c); i >= 0 {
		return pos + i
	}
	return len(b)
}

// equalFold ignores ASCII case only: bytes.EqualFold would take "ſ" for "s".
func equalFold(b []byte, s string) bool {
	if len(b) != len(s) {
		return false
	}
	for i, c := range b {
		if c != s[i] && (c^s[i] != 'a'-'A' || classes[c]&letter == 0) {
			return false
		}
	}
	return true
}

func hasPrefixFold(b []byte, prefix string) bool {
	return len(b) >= len(prefix) && equalFold(b[:len(prefix)], prefix)
}
