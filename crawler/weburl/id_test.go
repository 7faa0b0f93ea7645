package weburl_test

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/trawl/trawl/crawler/weburl"
)

// Saved crawls hold IDs: if one of these changes, they fetch every page again.
// The values were computed with the C reference implementation of XXH3.
func TestIDsAreStable(t *testing.T) {
	for _, c := range []struct{ method, url, body, want string }{
		{"GET", "http://a.test/", "", "d452f67801f98504b3f0334bb2a5c123"},
		{"", "http://a.test/%7e%c3%a9?a=%2f", "", "c6705b22a35797c3dea67bdd9170b787"},
		{"GET", "http://a.test/" + strings.Repeat("%61", 2000), "", "c1cdc16ca98ff2486c9b8f7b169bb156"},
		{"HEAD", "http://a.test/", "", "670a0e6fb16c3ac0a8b864e88d69ac5d"},
		{"POST", "http://a.test/", "a=1", "8861098fbb69d1f418dc727384a3fb54"},
		{"GET", "http://a.test/", "a=1", "663b67c264fdfa69c38868e4846cdb24"},
	} {
		id := weburl.IdentifyRequest(c.method, c.url, []byte(c.body))
		if got := hex.EncodeToString(id[:]); got != c.want {
			t.Errorf("%s %.50s %q: got %s, want %s", c.method, c.url, c.body, got, c.want)
		}
	}
}

func TestWhichSpellingsShareAnID(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"/%7e%41%2D", "/~A-", true},
		{"/%c3%a9", "/%C3%A9", true},
		{"/?%61=%2f", "/?a=%2F", true},
		{"/a%2Fb", "/a/b", false},
		{"/?a%3Db", "/?a=b", false},
		{"/%2541", "/%41", false},
		{"/%%32F", "/%2F", false},
		{"/%2%46", "/%2F", false},
		{"/%zz", "/%ZZ", false},
		{"/a", "/A", false},
		{"/a", "/a/", false},
		{"/a", "/a?", false},
		{"/?a&b", "/?b&a", false},
	} {
		a, b := weburl.Identify([]byte("http://a.test"+c.a)), weburl.Identify([]byte("http://a.test"+c.b))
		if (a == b) != c.same {
			t.Errorf("%s and %s share an ID: %t", c.a, c.b, a == b)
		}
	}
}
