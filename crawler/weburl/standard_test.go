package weburl_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trawl/trawl/crawler/weburl"
)

// deviations gives, by input, the reason for each case that is known to fail.
var deviations = map[string]string{
	"http://a.b.c.xn--pokxncvks":  invalidPunycode,
	"http://a.b.c.XN--pokxncvks":  invalidPunycode,
	"http://a.b.c.Xn--pokxncvks":  invalidPunycode,
	"http://10.0.0.xn--pokxncvks": invalidPunycode,
	"http://10.0.0.XN--pokxncvks": invalidPunycode,
	"http://10.0.0.xN--pokxncvks": invalidPunycode,
	"https://xn--/":               invalidPunycode,
}

const invalidPunycode = `whatwg-url refuses an "xn--" label that is not valid IDNA, which the standard lets through in an ASCII host`

// A standardCase is an entry of web-platform-tests' urltestdata.json.
type standardCase struct {
	Input, Base                              string
	Failure                                  bool
	Href, Protocol, Host, Hostname, Pathname string
	Search                                   string
}

func (c standardCase) isHTTP() bool { return c.Protocol == "http:" || c.Protocol == "https:" }

// normalForm is Href without credentials and fragment.
func (c standardCase) normalForm() string {
	href, _, _ := strings.Cut(c.Href, "#")
	u := c.Protocol + "//" + c.Host + c.Pathname
	if _, query, ok := strings.Cut(href, "?"); ok {
		u += "?" + query
	}
	return u
}

func standardCases(t *testing.T) []standardCase {
	t.Helper()
	dir := os.Getenv("TRAWL_TEST_DATA")
	if dir == "" {
		t.Skip("TRAWL_TEST_DATA is not set")
	}
	data, err := os.ReadFile(filepath.Join(dir, "urls", "urltestdata.json"))
	if err != nil {
		t.Fatal(err)
	}
	var entries []json.RawMessage
	if err := json.Unmarshal(data, &entries); err != nil {
		t.Fatal(err)
	}
	var cases []standardCase
	for _, entry := range entries {
		if entry[0] == '"' { // a comment
			continue
		}
		var c standardCase
		if err := json.Unmarshal(entry, &c); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}

func TestWebPlatformTests(t *testing.T) {
	cases := standardCases(t)
	var accepted, refused, deviating int
	for _, c := range cases {
		got, err := weburl.Resolve(c.Base, c.Input)
		ok := err != nil
		if c.isHTTP() {
			ok = got == c.normalForm() && weburl.Host(got) == c.Host && weburl.Path(got) == c.Pathname &&
				weburl.Hostname(got) == strings.Trim(c.Hostname, "[]") &&
				weburl.Query(got) == strings.TrimPrefix(c.Search, "?")
		} else if !c.Failure && c.Base == "" {
			ok = errors.Is(err, weburl.ErrNotHTTP)
		}
		switch reason, listed := deviations[c.Input]; {
		case listed && ok:
			t.Errorf("%q passes, but is listed as failing: %s", c.Input, reason)
		case listed:
			deviating++
		case !ok:
			t.Errorf("Resolve(%q, %q) = %q, %v; the standard gives %q", c.Base, c.Input, got, err, c.Href)
		case c.isHTTP():
			accepted++
		default:
			refused++
		}
	}
	t.Logf("%d rightly accepted, %d rightly refused, %d known deviations", accepted, refused, deviating)
	if len(cases) != 888 || deviating != len(deviations) {
		t.Errorf("ran %d cases and met %d deviations, want 888 and %d", len(cases), deviating, len(deviations))
	}
}
