package content

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

// An article is a page of Zyte's article extraction benchmark, with the text that its authors labelled.
type article struct {
	URL  string `json:"url"`
	Body string `json:"articleBody"`
	id   string
	page []byte
}

func loadArticles(t testing.TB) (articles []article) {
	t.Helper()
	dir := os.Getenv("TRAWL_TEST_DATA")
	if dir == "" {
		t.Skip("TRAWL_TEST_DATA is not set")
	}
	var truth map[string]article
	must(t, json.Unmarshal(read(t, filepath.Join(dir, "articles", "ground-truth.json")), &truth))
	for _, id := range slices.Sorted(maps.Keys(truth)) {
		a := truth[id]
		unzipped, err := gzip.NewReader(bytes.NewReader(read(t, filepath.Join(dir, "articles", "html", id+".html.gz"))))
		must(t, err)
		a.page, err = io.ReadAll(unzipped)
		must(t, err)
		a.id = id
		articles = append(articles, a)
	}
	return articles
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func parse(t testing.TB, page []byte) *html.Node {
	t.Helper()
	document, err := html.Parse(bytes.NewReader(page))
	must(t, err)
	return document
}

var token = regexp.MustCompile(`[\p{L}\p{N}_]+`)

// shingles counts the runs of four tokens, as the benchmark does.
func shingles(text string) (counts map[string]int, total int) {
	tokens := token.FindAllString(text, -1)
	counts = map[string]int{}
	for i := 0; i < len(tokens) && (i == 0 || i+4 <= len(tokens)); i++ {
		counts[strings.Join(tokens[i:min(i+4, len(tokens))], " ")]++
		total++
	}
	return counts, total
}

// A score holds the precision and recall of each page that has one.
type score struct{ precisions, recalls []float64 }

func (s *score) add(truth, got string) {
	want, wanted := shingles(truth)
	have, had := shingles(got)
	var common float64
	for shingle, n := range have {
		common += float64(min(n, want[shingle]))
	}
	if had > 0 {
		s.precisions = append(s.precisions, common/float64(had))
	}
	if wanted > 0 {
		s.recalls = append(s.recalls, common/float64(wanted))
	}
}

func (s *score) means() (f1, precision, recall float64) {
	mean := func(values []float64) (m float64) {
		for _, v := range values {
			m += v / float64(len(values))
		}
		return m
	}
	precision, recall = mean(s.precisions), mean(s.recalls)
	return 2 * precision * recall / (precision + recall), precision, recall
}

func TestArticleBenchmark(t *testing.T) {
	var all score
	var halves [2]score
	for i, a := range loadArticles(t) {
		text := Extract(parse(t, a.page), a.URL).Text()
		all.add(a.Body, text)
		halves[i%2].add(a.Body, text)
	}
	f1, precision, recall := all.means()
	even, _, _ := halves[0].means()
	odd, _, _ := halves[1].means()
	t.Logf("F1 %.3f (halves %.3f and %.3f), precision %.3f, recall %.3f", f1, even, odd, precision, recall)
	if !(f1 >= 0.96) {
		t.Errorf("F1 is %.3f, want at least 0.96", f1)
	}
}
