package css

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestURLs(t *testing.T) {
	for sheet, want := range map[string]string{
		`@import "a"; @IMPORT url(b) screen; @import'c';`:          "a|b|c",
		`@import "a" supports(content: "no");`:                     "a",
		`p{background:URL( a ),url( 'b c' )}`:                      "a|b c",
		`/* url(no) */ p{content:"url(no)"; x:myurl(no)}`:          "",
		`p{x:url(a/*b*/c)}`:                                        "a/*b*/c",
		`p{x:url(a\)b); y:\75rl(\61 b); z:url("a\"b")}`:            `a)b|ab|a"b`,
		`p{x:url(a b); y:url(); z:url(#part); w:url(c)}`:           "c",
		`p{x:url("data:,<a b='url(no)'>"); y:url(a)}`:              "data:,<a b='url(no)'>|a",
		`@namespace svg url(http://no); p{x:url(a)}`:               "a",
		`p{x:image-set("a" type("no") 1x, url("b") 2x, "c") "no"}`: "a|b|c",
		`@font-face{src:url(a) format("woff2")}`:                   "a",
		"p{content:\"cut\n; x:url(a)} /* url(no)":                  "a",
	} {
		if got := strings.Join(slices.Collect(URLs(sheet)), "|"); got != want {
			t.Errorf("%s gives %q, want %q", sheet, got, want)
		}
	}
}

func FuzzURLs(f *testing.F) {
	f.Add(`@import "a"; /**/ p{x:url(\61 b) image-set('c\` + "\r\n')}")
	f.Fuzz(func(t *testing.T, sheet string) {
		for url := range URLs(sheet) {
			var escaped strings.Builder
			for _, r := range url {
				fmt.Fprintf(&escaped, `\%x `, r)
			}
			want := strings.ReplaceAll(string([]rune(url)), "\x00", "\uFFFD")
			if again := slices.Collect(URLs("url(" + escaped.String() + ")")); !slices.Equal(again, []string{want}) {
				t.Fatalf("%q, escaped and read again, is %q", url, again)
			}
		}
	})
}
