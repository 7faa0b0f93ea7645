package extractors_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"strings"
	"testing"

	. "github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/extractors"
)

// wantJSON compares a value's JSON with want, in which SITE stands for the site's URL.
func wantJSON[T any](t *testing.T, site *Site, value T, want string) {
	t.Helper()
	var compact bytes.Buffer
	encoded, err := json.Marshal(value)
	if err := errors.Join(err, json.Compact(&compact, []byte(want))); err != nil {
		t.Fatal(err)
	}
	if got := strings.ReplaceAll(string(encoded), site.URL, "SITE"); got != compact.String() {
		t.Errorf("got  %s\nwant %s", got, &compact)
	}
}

func TestMeta(t *testing.T) {
	site := NewSite(t, Routes{
		"/": HTML(`<html lang="en-GB"><meta name="Description" content=" Fine
			teas "><link rel="canonical" href="/home"><link rel="alternate" hreflang="de" href="/de">
			<link rel="alternate" media="(max-width: 640px)" href="/m"><link rel="alternate" type="application/rss+xml" href="/feed">
			<meta property="og:title" content="First"><meta property="og:title" content="Second">
			<script type="application/ld+json">//<![CDATA[` + "\n" + `{"id": 9007199254740993, "a": "b` + "\n" + `c"} //]]></script>
			<script type="application/ld+json">{broken}</script>`),
		"/file": Header("Content-Language", "fr", Header("Link", "</home>; rel=canonical", Text("text"))),
		"/bare": HTML("<p>"),
	})
	result := Crawl(t, using(extractors.Meta()), site.URL, site.URL+"/file", site.URL+"/bare")
	wantJSON(t, site, result.Record(site.URL+"/").Meta, `{"description": "Fine teas", "language": "en-GB", "canonical": "SITE/home",
		"alternates": [{"url": "SITE/de", "hreflang": "de"}, {"url": "SITE/m", "media": "(max-width: 640px)"}],
		"opengraph": {"title": "First"}, "jsonld": [{"id": 9007199254740993, "a": "b c"}]}`)
	wantJSON(t, site, result.Record(site.URL+"/file").Meta, `{"language": "fr", "canonical": "SITE/home"}`)
	wantJSON(t, site, result.Record(site.URL+"/bare").Meta, `null`)
}

func TestMetaOfImages(t *testing.T) {
	var asGIF, asJPEG, asPNG bytes.Buffer
	picture := image.NewGray(image.Rect(0, 0, 3, 2))
	if err := errors.Join(gif.Encode(&asGIF, picture, nil), jpeg.Encode(&asJPEG, picture, nil), png.Encode(&asPNG, picture)); err != nil {
		t.Fatal(err)
	}
	const webpHeader = "RIFF\x16\x00\x00\x00WEBPVP8X\x0a\x00\x00\x00\x00\x00\x00\x00\x02\x00\x00\x01\x00\x00"
	for format, file := range map[string]string{"gif": asGIF.String(), "jpeg": asJPEG.String(), "png": asPNG.String(), "webp": webpHeader} {
		site := NewSite(t, Routes{"/": Content("application/octet-stream", file), "/torn": Content("image/"+format, file[:9])})
		result := Crawl(t, using(extractors.Meta()), site.URL, site.URL+"/torn")
		wantJSON(t, site, result.Record(site.URL+"/").Meta, `{"format": "`+format+`", "width": 3, "height": 2}`)
		wantJSON(t, site, result.Record(site.URL+"/torn").Meta, `null`)
	}
}
