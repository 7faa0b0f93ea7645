package htmlscan

import (
	"slices"
	"strings"
	"testing"
)

func scan(body string, xhtml bool) *Outline {
	var o Outline
	o.Scan([]byte(body), xhtml)
	return &o
}

func hrefs(o *Outline) (hrefs []string) {
	for _, l := range o.Links {
		hrefs = append(hrefs, string(o.Href(l)))
	}
	return hrefs
}

var linkCases = []struct {
	name, body string
	want       []string
}{
	{"each element", `<a href=1><area href=2><iframe src=3></iframe><frame src=4><meta http-equiv=refresh content="0;5">`, []string{"1", "2", "3", "4", "5"}},
	{"other elements", `<link href=1><img src=2><abbr href=3><a src=4 data-href=5></a href=6>`, nil},
	{"quoting", "<A HREF=/1><a class='x>y' href='2'><a\nhref = \"3\"><a/href=4/><a id=\"\"href=5>", []string{"/1", "2", "3", "4/", "5"}},
	{"empty values", `<a href><a href=""><a href=>`, []string{"", "", ""}},
	{"first duplicate", `<a href=1 HREF=2>`, []string{"1"}},
	{"tag in a value", `<p title='><a href=1>'></p title="><a href=2>">`, nil},
	{"quote that opens no value", `<p a"><a href=1><p ="><a href=2><p a=b="><a href=3><p="><a href=4>`, []string{"1", "2", "3", "4"}},
	{"cut off", `<a href=1><a href="2" `, []string{"1"}},
	{"comments", `<!-- > <a href=1> --><!--><a href=2><!---><a href=3><!--!><a href=4>--!><a href=5>`, []string{"2", "3", "5"}},
	{"bogus comments", `<?<a href=1><!<a href=2></ <a href=3></><![CDATA[><a href=4>]]>`, []string{"4"}},
	{"raw text", `<style></styles><a href=1></STYLE ><textarea><a href=2></textarea><iframe><a href=3></iframe><a href=4>`, []string{"4"}},
	{"script in a script", `<script><!--<script></script><a href=1>--></script><a href=2>`, []string{"2"}},
	{"script after its comment", `<script><!--><script></script><a href=1>`, []string{"1"}},
	{"plaintext", `<plaintext></plaintext><a href=1>`, nil},
	{"noscript", `<noscript><a href=1></noscript>`, []string{"1"}},
	{"references", `<a href="&amp;&#47;&#x2F&eacute;&copy &semi;&fjlig;&#128;">`, []string{"&//é© ;fj€"}},
	{"parameters like references", `<a href="?a&copy=1&notify&ampx;&no;&#;&">`, []string{"?a&copy=1&notify&ampx;&no;&#;&"}},
	{"newlines and NUL", "<a href='a\r\nb\rc\x00&#13;'>", []string{"a\nb\nc\uFFFD\r"}},
	{"encoded refresh", `<meta content="0;url=&#39;?a&amp;amp;b&#39;" http-equiv="&#82;efresh">`, []string{"?a&amp;b"}},
	{"not a refresh", `<meta name=refresh content="0;url=1"><meta http-equiv=refresh content=5>`, nil},
}

func TestLinks(t *testing.T) {
	for _, c := range linkCases {
		t.Run(c.name, func(t *testing.T) {
			if got := hrefs(scan(c.body, false)); !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestSelfClosingTagsAreEmptyOnlyInXHTML(t *testing.T) {
	const body = `<script src="s"/><title/><a href="1"/>text<style media=all/><a href="2">`
	if got := hrefs(scan(body, false)); got != nil {
		t.Errorf("as HTML: got %q, want no links", got)
	}
	if o := scan(body, true); !slices.Equal(hrefs(o), []string{"1"}) || o.Text(o.Links[0]) != "" {
		t.Errorf("as XHTML: got %q, want the first link, without text", hrefs(o))
	}
}

func TestRefreshTarget(t *testing.T) {
	for content, want := range map[string]string{
		"0; URL=/a": "/a", " 1.5 , url = /a": "/a", ".5 /a": "/a", "0;/a;b": "/a;b",
		`0;url="/a"b`: "/a", `0;'/a"b`: `/a"b`, "0;urls": "urls", "0;url /a": "url /a",
		"": "", "5": "", "5; ": "", "0;url=": "", "url=/a": "", "0url=/a": "", "-1;url=/a": "", ";url=/a": "",
	} {
		if got := string(RefreshTarget([]byte(content))); got != want {
			t.Errorf("%q: got %q, want %q", content, got, want)
		}
	}
}

func TestText(t *testing.T) {
	for body, want := range map[string]string{
		"<a href> one\r\n <b>tw</b>o<!-- x --> &lt;3 </a>after":  "one two <3",
		"<a href>one<script>x</script><style>y</style><a>two":    "one",
		"<a href>&am<b>p; 1 < 2":                                 "&amp; 1 < 2",
		"<a href> <img alt=' '><img alt='a &amp; b'><img alt=c>": "a & b",
		"<a href><img alt=picture>words":                         "words",
		"<a href><svg><title>Home</title></svg></a>":             "Home",
		"<a href>\xff\x00":                                       "\uFFFD\uFFFD",
		"<area href alt=' North  pole '>after":                   "North pole",
		"<iframe src>fallback</iframe>":                          "",
		"<a href>" + strings.Repeat("語", 400):                    strings.Repeat("語", 341),
	} {
		o := scan(body, false)
		if got := o.Text(o.Links[0]); got != want {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
}

func TestTitle(t *testing.T) {
	for body, want := range map[string]string{
		"<p>none":                                              "",
		"<title>\n A &amp;\t<b>\xff </title>":                  "A & <b>\uFFFD",
		"<title></title><title>second</title>":                 "",
		"<svg><svg></svg><title>icon</title></svg><title>page": "page",
		"</svg><svg/><title>page</title>":                      "page",
	} {
		if got := scan(body, false).Title(); got != want {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
}

func TestBaseIsTheFirstWithAnHref(t *testing.T) {
	if href, ok := scan(`<base target=x><base href=""><base href=/b>`, false).Base(); href != "" || !ok {
		t.Errorf("got %q, %t; want the empty href", href, ok)
	}
}

func TestMeta(t *testing.T) {
	o := scan(`<meta name=ROBOTS content="a&amp;b"><meta name=robots><meta name=robotſ content=x><meta content=c name=robots>`, false)
	if got, want := slices.Collect(o.Meta("Robots")), []string{"a&b", "c"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for range o.Meta("robots") {
		break // the runtime panics if the iterator goes on
	}
}

func TestHrefOutlivesOtherCalls(t *testing.T) {
	o := scan(`<a href="a&amp;b" REL="c&amp;d">e&amp;f`, false)
	l := o.Links[0]
	href := o.Href(l)
	got := []string{o.Tag(l), o.Attr(l, "rel"), o.Attr(l, "id"), o.Text(l), string(href)}
	if want := []string{"a", "c&d", "", "e&f", "a&b"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestResetForgetsThePage(t *testing.T) {
	o := scan(`<title>t</title><base href=b><meta name=m content=c><a href=1>`, false)
	o.Reset()
	if _, hasBase := o.Base(); hasBase || o.body != nil || len(o.Links) > 0 || o.Title() != "" || slices.Collect(o.Meta("m")) != nil {
		t.Errorf("left with %+v", o)
	}
}

func TestEachElementIsFoundByName(t *testing.T) {
	for e := aElement; e < elementCount; e++ {
		if got := elementNamed([]byte(strings.ToUpper(elementNames[e]))); got != e {
			t.Errorf("%q is taken for %q", elementNames[e], elementNames[got])
		}
	}
}
