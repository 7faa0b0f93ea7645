package weburl_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"

	"github.com/trawl/trawl/crawler/weburl"
)

func TestResolve(t *testing.T) {
	const base = "https://a.test/dir/page?q"
	for ref, want := range map[string]string{
		"":                            base,
		"#top":                        base,
		"?":                           "https://a.test/dir/page?",
		" ne\nxt\t ":                  "https://a.test/dir/next",
		"a #b":                        "https://a.test/dir/a%20",
		"../../%2E%2e/x/.":            "https://a.test/x/",
		`\x\y?\`:                      `https://a.test/x/y?\`,
		"/a%2Fb|c^%zz":                "https://a.test/a%2Fb|c%5E%zz",
		"/é'\xff?é'":                  "https://a.test/%C3%A9'%EF%BF%BD?%C3%A9%27",
		"https:next":                  "https://a.test/dir/next",
		"http:b.test":                 "http://b.test/",
		"//B.test:443":                "https://b.test/",
		"HTTP://me:p@ss@b.test:443/X": "http://b.test:443/X",
		"//Café.test":                 "https://xn--caf-dma.test/",
		"//0x7f.1:0080":               "https://127.0.0.1:80/",
		"//[0:0::1]":                  "https://[::1]/",
	} {
		if got, err := weburl.Resolve(base, ref); got != want {
			t.Errorf("%q: got %q, %v; want %q", ref, got, err, want)
		}
	}
}

func TestErrorsNameTheURLAndTheCause(t *testing.T) {
	for raw, want := range map[string]string{
		"a.test/page":                         `"a.test/page": it does not start with http:// or https://`,
		"ftp://a.test/":                       `"ftp://a.test/": the scheme is not http or https`,
		"http://\u2137\u3031.test/":           "bad host or port",
		"http://":                             `"http://": the host is missing`,
		"http://a.test:65536/":                `"http://a.test:65536/": bad host or port`,
		"http://a\x1b.test/":                  `"http://a\x1b.test/": bad host or port`,
		"http://" + strings.Repeat("a", 1025): "the host is longer than 1 KiB",
		"http://a.test/" + strings.Repeat("é", 11<<10): "it is longer than 64 KiB",
	} {
		_, err := weburl.Parse(raw)
		if err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 500 {
			t.Errorf("%.50q: got %.600v, want a short error with %s", raw, err, want)
		}
		if got := errors.Is(err, weburl.ErrNotHTTP); got != strings.HasPrefix(raw, "ftp:") {
			t.Errorf("%.50q: is ErrNotHTTP: %t", raw, got)
		}
	}
}

func TestErrorsHoldNoSecret(t *testing.T) {
	for _, raw := range []string{
		"ftp://me:secret@a.test/", "me:secret@a.test", "http://me:secret/x@a.test/", "http://me:secret?x@a.test/",
		"http://me:secret#x@a.test/", "http://a.test:x/?key=secret", "http://a.test:x/?to=me@a.test&key=secret", "a.test#secret",
	} {
		if _, err := weburl.Parse(raw); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v", raw, err)
		}
	}
}

func TestAnUnusableBaseResolvesOnlyAbsoluteURLs(t *testing.T) {
	var b weburl.Base
	for _, base := range []string{"", "/relative", "ftp://a.test/", "http://"} {
		b.Reset("http://earlier.test/", nil)
		b.Reset(base, nil)
		if got, err := b.Append(nil, []byte("/page")); err == nil {
			t.Errorf("%q: a relative link gives %q", base, got)
		}
		if got, err := b.Append(nil, []byte("http://b.test")); string(got) != "http://b.test/" {
			t.Errorf("%q: an absolute link gives %q, %v", base, got, err)
		}
	}
}

func TestOnlyTheQueryIsInThePagesEncoding(t *testing.T) {
	named := func(label string) encoding.Encoding {
		e, _ := charset.Lookup(label)
		return e
	}
	for _, c := range []struct {
		encoding    encoding.Encoding
		query, want string
	}{
		{named("utf-8"), "é", "%C3%A9"},
		{named("utf-16le"), "é", "%C3%A9"},
		{named("windows-1252"), "é &語", "%E9%20&%26%2335486%3B"},
		{charmap.Windows1252, "é &語", "%E9%20&%26%2335486%3B"},
		{named("shift_jis"), "日本", "%93%FA%96{"},
		{named("iso-2022-jp"), "日本", "%1B$BF|K\\%1B(B"},
	} {
		var b weburl.Base
		b.Reset("http://a.test/", c.encoding)
		if got, err := b.Append(nil, []byte("é?"+c.query)); string(got) != "http://a.test/%C3%A9?"+c.want {
			t.Errorf("%q in %v: got %q, %v; want the query %q", c.query, c.encoding, got, err, c.want)
		}
	}
}

func TestParts(t *testing.T) {
	for u, want := range map[string][]string{
		"http://a.test/":                  {"http", "a.test", "a.test", "http://a.test", "/", "/", ""},
		"https://a.test:8443//p?u=x://y?": {"https", "a.test:8443", "a.test", "https://a.test:8443", "//p?u=x://y?", "//p", "u=x://y?"},
		"http://[::1]:81/a:b?":            {"http", "[::1]:81", "::1", "http://[::1]:81", "/a:b?", "/a:b", ""},
		"":                                make([]string, 7),
	} {
		got := []string{weburl.Scheme(u), weburl.Host(u), weburl.Hostname(u), weburl.Origin(u), weburl.Target(u), weburl.Path(u), weburl.Query(u)}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", u, got, want)
		}
	}
}
