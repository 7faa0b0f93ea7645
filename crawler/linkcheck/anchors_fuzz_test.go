package linkcheck

import (
	"net/url"
	"testing"
)

func FuzzPercentDecode(f *testing.F) {
	for _, text := range []string{"caf%C3%a9", "100%", "%4", "%%41", "%zz"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := percentDecode(text)
		if strict, err := url.PathUnescape(text); err == nil && got != strict {
			t.Errorf("got %q, and net/url %q", got, strict)
		}
		if again := percentDecode(url.PathEscape(text)); again != text {
			t.Errorf("escaped and decoded, it is %q", again)
		}
	})
}
