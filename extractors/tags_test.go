package extractors

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/trawl/trawl/crawler"
)

func TestSelfClosingTagsEndOnlyInSVG(t *testing.T) {
	for markup, want := range map[string]bool{
		`<svg><title/><style/></svg><img src=a>`: true,
		`<svg></svg><title/><img src=a>`:         false,
	} {
		found := false
		markupTags([]byte(markup), false, func(t tag) bool {
			found = found || t.attr("src") == "a"
			return true
		})
		if found != want {
			t.Errorf("%s: the image is found: %t", markup, found)
		}
	}
}

func FuzzTags(f *testing.F) {
	f.Add(`<script type="application/ld+json">//<![CDATA[{"a": "]]>"}//]]></script><meta property=og:title content=x><img srcset="a 1x" style="b:url(c)">`)
	f.Fuzz(func(t *testing.T, markup string) {
		var meta crawler.Meta
		markupTags([]byte(markup), false, func(t tag) bool {
			appendAssets(nil, t)
			readMetaTag(&meta, t)
			readJSONLD(&meta, t)
			return true
		})
		if encoded, err := json.Marshal(meta); err != nil || !utf8.Valid(encoded) {
			t.Errorf("the metadata cannot be written: %q, %v", encoded, err)
		}
	})
}
