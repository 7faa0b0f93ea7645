package weburl

import (
	"bytes"
	"slices"
	"strconv"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

// appendQuery is the URL standard's "percent-encode after encoding" (§1.3).
func appendQuery(dst, query []byte, enc encoding.Encoding) []byte {
	if enc != nil && slices.ContainsFunc(query, func(c byte) bool { return c >= utf8.RuneSelf }) {
		if encoder := enc.NewEncoder(); keepsASCII(encoder) {
			return appendLegacyQuery(dst, query, encoder)
		}
	}
	return appendEscaped(dst, query, inQuery)
}

// keepsASCII is false for UTF-16. It goes by behaviour, since packages such as
// x/net/html/charset wrap encodings in types that cannot be named.
func keepsASCII(encoder *encoding.Encoder) bool {
	a, err := encoder.String("a")
	return err == nil && a == "a"
}

// appendLegacyQuery encodes whole runs of characters, because ISO-2022-JP
// carries state from one to the next. A character that the encoding lacks ends
// a run and becomes an escaped HTML character reference.
func appendLegacyQuery(dst, query []byte, encoder *encoding.Encoder) []byte {
	var run []byte
	for _, r := range string(query) {
		if canEncode(encoder, r) {
			run = utf8.AppendRune(run, r)
			continue
		}
		dst = appendEncodedRun(dst, run, encoder)
		run = run[:0]
		dst = append(dst, "%26%23"...)
		dst = strconv.AppendInt(dst, int64(r), 10)
		dst = append(dst, "%3B"...)
	}
	return appendEncodedRun(dst, run, encoder)
}

func canEncode(encoder *encoding.Encoder, r rune) bool {
	if r < utf8.RuneSelf {
		return true
	}
	encoded, err := encoder.Bytes(utf8.AppendRune(nil, r))
	// The encoders of x/net/html/charset write a reference instead of failing.
	return err == nil && !bytes.HasPrefix(encoded, []byte("&#"))
}

func appendEncodedRun(dst, run []byte, encoder *encoding.Encoder) []byte {
	encoded, err := encoder.Bytes(run)
	if err != nil {
		encoded = run
	}
	for _, c := range encoded {
		if classes[c]&inQuery != 0 {
			dst = append(dst, c)
		} else {
			dst = appendEscape(dst, c)
		}
	}
	return dst
}
