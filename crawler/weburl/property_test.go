package weburl_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	whatwg "github.com/nlnwa/whatwg-url/url"

	"github.com/trawl/trawl/crawler/weburl"
)

var bases = []string{
	"http://a.test/",
	"https://a.test/one/two/page.html?x=/1",
	"http://127.0.0.1:8080/dir//",
	"https://[::1]:80/a%2Fb/?",
}

// fragments are pieces of references whose meaning depends on their neighbours.
var fragments = []string{
	"http:", "https:", "HTTP://", "https://", "//", "ftp:", "/", "/", `\`, "?", "#", ":", "@", "[", "]", "[::1]",
	".", "..", "../", "./", "%2e", "%2E", "%", "%4", "%41", "%2f", "%00", "%ff",
	"a", "B", "a.test", "xn--", "xn--caf-dma", "-", "_", "0", "1", "0x", "010", "255", "256", "127.0.0.", "1.2.3.4",
	":80", ":443", ":8080", ":65535", ":65536", "C|", "c:",
	" ", "\t", "\n", "\r", "\x00", "\x1f", "\x7f", `"`, "'", "<", ">", "^", "`", "{", "}", "|", "~", "&", "=", ";", "+",
	"é", "ß", "。", "\u00a0", "\u00ad", "😀", "\xc5", "\xbd", "\xc5\n\xbd",
}

// resolveByLibrary is Resolve done by whatwg-url alone. It gives "" for an error.
func resolveByLibrary(base, ref string) string {
	// The library expects text, so invalid bytes become U+FFFD first.
	u, err := whatwg.ParseRef(base, string([]rune(ref)))
	if err != nil || u.Scheme() != "http" && u.Scheme() != "https" {
		return ""
	}
	// The library predates the standard's escaping of "^" in a path.
	normal := u.Protocol() + "//" + u.Host() + strings.ReplaceAll(u.Pathname(), "^", "%5E")
	if _, query, ok := strings.Cut(u.Href(true), "?"); ok {
		normal += "?" + query
	}
	return normal
}

// checkAgainstLibrary reports whether ref resolves.
func checkAgainstLibrary(t *testing.T, b *weburl.Base, base, ref string) bool {
	t.Helper()
	const before = "kept/?"
	b.Reset(base, nil)
	appended, err := b.Append([]byte(before), []byte(ref))
	got, kept := strings.CutPrefix(string(appended), before)
	if want := resolveByLibrary(base, ref); !kept || got != want || (err != nil) != (want == "") {
		t.Fatalf("%q on %s: got %q, %v; whatwg-url gives %q", ref, base, appended, err, want)
	}
	if err != nil {
		return false
	}
	if again, err := weburl.Parse(got); again != got {
		t.Fatalf("%q on %s: the normal form %q becomes %q, %v", ref, base, got, again, err)
	}
	return true
}

func TestRandomReferencesResolveAsByTheLibrary(t *testing.T) {
	const runs = 50_000
	random := rand.New(rand.NewPCG(1, 2))
	var b weburl.Base
	resolved := 0
	for range runs {
		ref := []string{"", "", "//", "https://"}[random.IntN(4)]
		for range random.IntN(8) {
			ref += fragments[random.IntN(len(fragments))]
		}
		if checkAgainstLibrary(t, &b, bases[random.IntN(len(bases))], ref) {
			resolved++
		}
	}
	if resolved < runs/2 {
		t.Errorf("only %d of %d references resolved", resolved, runs)
	}
}

func TestEachByteResolvesAsByTheLibrary(t *testing.T) {
	var b weburl.Base
	for c := range 256 {
		for _, place := range []string{"_", "a_:b", "/a_b", "?a_b", "//a_b/", "//a:1_/", "//1.2.3._/", "//u_@a/", "a/._/b"} {
			checkAgainstLibrary(t, &b, bases[1], strings.Replace(place, "_", string([]byte{byte(c)}), 1))
		}
	}
}

func FuzzResolve(f *testing.F) {
	for i, fragment := range fragments {
		f.Add(uint8(i), fragment+"a/"+fragment)
		f.Add(uint8(i), "//a"+fragment+"/?"+fragment)
	}
	f.Fuzz(func(t *testing.T, base uint8, ref string) {
		// This stays below the limits on length, which the library lacks.
		ref = ref[:min(len(ref), 100)]
		checkAgainstLibrary(t, new(weburl.Base), bases[int(base)%len(bases)], ref)
	})
}
