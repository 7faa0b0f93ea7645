package htmlscan

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// Few html5lib inputs hold a link, so each is also put where it decides whether a
// link is seen, and where it is decoded as a value or as text.
var settings = [][2]string{
	{"", ""},
	{"<a href=before>", "<a href=after>x</a>"},
	{"<a href=", "><a href=after>"},
	{`<a href="`, `">`},
	{"<a ", " href=after>"},
	{"<!--", "<a href=after>"},
	{"<title>", "</title><a href=after>"},
	{"<script>", "<a href=inside></script><a href=after>"},
}

func checkInEachSetting(t *testing.T, inputs []string) {
	t.Helper()
	for _, input := range inputs {
		for _, s := range settings {
			checkAgainstTokenizer(t, []byte(s[0]+input+s[1]))
		}
	}
	t.Logf("%d inputs in %d settings", len(inputs), len(settings))
}

func TestHTML5libTokenizerInputs(t *testing.T) {
	escape := regexp.MustCompile(`\\u[0-9A-Fa-f]{4}`)
	var inputs []string
	for _, file := range readTestData(t, "html5lib/tokenizer/*.test") {
		var groups map[string][]struct {
			Input         string
			DoubleEscaped bool
		}
		if err := json.Unmarshal(file, &groups); err != nil {
			t.Fatal(err)
		}
		for _, cases := range groups {
			for _, c := range cases {
				if c.DoubleEscaped {
					c.Input = escape.ReplaceAllStringFunc(c.Input, func(s string) string {
						code, _ := strconv.ParseInt(s[2:], 16, 32) // the pattern admits only hex
						return string(rune(code))
					})
				}
				inputs = append(inputs, c.Input)
			}
		}
	}
	checkInEachSetting(t, inputs)
}

func TestHTML5libTreeConstructionInputs(t *testing.T) {
	var inputs []string
	for _, file := range readTestData(t, "html5lib/tree-construction/*.dat") {
		for _, c := range strings.Split("\n"+string(file), "\n#data")[1:] {
			input, _, _ := strings.Cut(c, "\n#errors")
			inputs = append(inputs, strings.TrimPrefix(input, "\n"))
		}
	}
	checkInEachSetting(t, inputs)
}

func TestArticlePages(t *testing.T) {
	files, links := readTestData(t, "articles/html/*.html.gz"), 0
	for _, file := range files {
		r, err := gzip.NewReader(bytes.NewReader(file))
		if err != nil {
			t.Fatal(err)
		}
		page, err := io.ReadAll(r)
		if err != nil {
			t.Fatal(err)
		}
		links += checkAgainstTokenizer(t, page)
	}
	t.Logf("%d pages with %d links", len(files), links)
}

func readTestData(t *testing.T, pattern string) (files [][]byte) {
	t.Helper()
	dir := os.Getenv("TRAWL_TEST_DATA")
	if dir == "" {
		t.Skip("TRAWL_TEST_DATA is not set")
	}
	paths, err := filepath.Glob(filepath.Join(dir, pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no %s in %s (error: %v)", pattern, dir, err)
	}
	for _, path := range paths {
		file, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	return files
}
