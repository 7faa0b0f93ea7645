package extractors

import (
	"slices"
	"strings"
	"testing"
)

func nextTargets(header string) (targets []string) {
	for target, params := range headerLinks(header) {
		if headerTag(target, params).hasRel("next") {
			targets = append(targets, target)
		}
	}
	return targets
}

func TestNextTargets(t *testing.T) {
	for header, want := range map[string]string{
		`</a>; rel="prev", </b>; rel="next", </c>;rel=next`: "/b /c",
		`</a?ids=1,2;x="y>; REL = Next`:                     `/a?ids=1,2;x="y`,
		`</a>; rel="prefetch next"`:                         "/a",
		`</a>; title="x, </no>; rel=next"; rel=next`:        "/a",
		`</a>; title="\"; rel=next"`:                        "",
		`</a>; rel=prev; rel=next`:                          "",
		`</a>; rel=next-archive, </b>; rev=next`:            "",
		`junk; rel=next, , </b>; crossorigin; rel=next`:     "/b",
		`</a; rel=next`:                                     "",
	} {
		if got := strings.Join(nextTargets(header), " "); got != want {
			t.Errorf("%s: got %q, want %q", header, got, want)
		}
	}
}

func FuzzNextTargets(f *testing.F) {
	f.Add(`</a>; title="x\", y"; rel="next last", <b`)
	f.Fuzz(func(t *testing.T, text string) {
		for target := range headerLinks(text) {
			if !strings.Contains(text, "<"+target+">") {
				t.Errorf("%q is not a target in %q", target, text)
			}
		}
		quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text)
		if got := nextTargets(`</a>; title="` + quoted + `"; rel=next`); !slices.Equal(got, []string{"/a"}) {
			t.Errorf("a title of %q gives %q", text, got)
		}
	})
}
