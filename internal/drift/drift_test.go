package drift

import (
	"fmt"
	"strings"
	"testing"
)

func TestStopped(t *testing.T) {
	for name, c := range map[string]struct {
		hitURL, missURL, pages string // in pages, x is a match
		want                   int
	}{
		"a change":           {"/p/%d", "/p/%d", "xxxxxx......", 6},
		"by query":           {"/?p=%d", "/?p=%d", "xxxxxxxxx.x.......", 7},
		"optional":           {"/p/%d", "/p/%d", "x..x.x...x" + strings.Repeat(".", 30), 0},
		"too few to tell":    {"/p/%d", "/p/%d", "xxx...", 0},
		"empty last page":    {"/p/%d", "/p/%d", strings.Repeat("x", 500) + ".", 0},
		"recovered":          {"/p/%d", "/p/%d", "xxxxxx......x", 0},
		"another folder":     {"/p/%d", "/blog/%d", "xxxxxx......", 0},
		"lists then details": {"/shop/page-%d.html", "/shop/green-tea-%d.html", "xxxxxx......", 0},
		"small print":        {"/tea%dx", "/terms%dx", "xxxxxxxxxx.....", 0},
	} {
		var w Watch
		for i, page := range c.pages {
			form, hits := c.missURL, 0
			if page == 'x' {
				form, hits = c.hitURL, 1
			}
			url := "http://h" + fmt.Sprintf(form, i)
			w.Observe(KindOf(url), url, hits, 1)
		}
		if stop, stopped := w.Stopped(); stop.Pages != c.want || stopped != (c.want > 0) {
			t.Errorf("%s: %+v, want %d pages", name, stop, c.want)
		}
	}
}
