package srcset

import (
	"slices"
	"strings"
	"testing"
)

func TestURLs(t *testing.T) {
	for srcset, want := range map[string]string{
		"":                                      "",
		" , a.png":                              "a.png",
		"/w_2,h_3/a.png 1x,b.png 2x":            "/w_2,h_3/a.png b.png",
		"a.png,, b.png\n640w ,":                 "a.png b.png",
		"a.png (x, y) 1x, b.png":                "a.png b.png",
		"data:image/gif;base64,R0 1x, b.png 2x": "data:image/gif;base64,R0 b.png",
	} {
		if got := strings.Join(slices.Collect(URLs(srcset)), " "); got != want {
			t.Errorf("%q gives %q, want %q", srcset, got, want)
		}
	}
}

func FuzzURLs(f *testing.F) {
	f.Add("a,b.png 1x (,), c.png,")
	f.Fuzz(func(t *testing.T, srcset string) {
		urls := slices.Collect(URLs(srcset))
		if again := slices.Collect(URLs(strings.Join(urls, " 1x, "))); !slices.Equal(urls, again) {
			t.Fatalf("%q, written out and read again, is %q", urls, again)
		}
	})
}
