package robots_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/trawl/trawl/crawler/weburl"
	"github.com/trawl/trawl/internal/robots"
)

func readData(t *testing.T, name string) []byte {
	t.Helper()
	dir := os.Getenv("TRAWL_TEST_DATA")
	if dir == "" {
		t.Skip("TRAWL_TEST_DATA is not set")
	}
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func checkURL(t *testing.T, file, agent string, rules *robots.Rules, raw string, want bool) {
	t.Helper()
	u, err := weburl.Parse(raw)
	if err != nil {
		t.Fatalf("%s: %v", file, err)
	}
	if got, rule := rules.Allows(weburl.Target(u)); got != want {
		t.Errorf("%s: %s may fetch %s: %t by %q, want %t", file, agent, u, got, rule, want)
	}
}

// The cases are those of github.com/google/robotstxt-spec-test.
func TestStandardCases(t *testing.T) {
	var cases []struct {
		File, Agent, URL, Type string
		Body                   []byte `json:"robots_base64"`
		Allowed                bool
		AgainstRFC             bool `json:"against_rfc"`
	}
	if err := json.Unmarshal(readData(t, "robots/cases.json"), &cases); err != nil {
		t.Fatal(err)
	}
	var agreeing, against int
	for _, c := range cases {
		switch {
		case c.Type != "standard":
			continue
		case c.AgainstRFC:
			against++
		default:
			agreeing++
		}
		// Where a case contradicts RFC 9309, the RFC's answer is expected.
		checkURL(t, c.File, c.Agent, robots.Parse(c.Body, c.Agent), c.URL, c.Allowed != c.AgainstRFC)
	}
	if agreeing != 371 || against != 7 {
		t.Errorf("ran %d cases and %d against the RFC, want 371 and 7", agreeing, against)
	}
}

// commonsAgainstRFC gives the reason for each answer of crawler-commons that
// contradicts RFC 9309, by file, agent and URL.
var commonsAgainstRFC = map[[3]string]string{
	{"robots/precedence-of-rules.txt", "wget", "http://domain.com/"}: `"Disallow: /*" is longer than "Allow: /", and "Allow: /index.html" does not match "/"`,
}

func TestCrawlerCommons(t *testing.T) {
	var expected struct {
		Robots []struct {
			File, Agent         string
			Allowed, Disallowed []string
			Sitemaps            *int            `json:"sitemap_count"`
			Delay               json.RawMessage `json:"crawl_delay_seconds"`
		}
	}
	if err := json.Unmarshal(readData(t, "crawler-commons/expected.json"), &expected); err != nil {
		t.Fatal(err)
	}
	answers := 0
	for _, c := range expected.Robots {
		rules := robots.Parse(readData(t, "crawler-commons/"+c.File), c.Agent)
		for want, urls := range map[bool][]string{true: c.Allowed, false: c.Disallowed} {
			for _, u := range urls {
				answers++
				_, against := commonsAgainstRFC[[3]string{c.File, c.Agent, u}]
				checkURL(t, c.File, c.Agent, rules, u, want != against)
			}
		}
		if c.Sitemaps != nil {
			answers++
			if got := rules.Sitemaps(); len(got) != *c.Sitemaps {
				t.Errorf("%s: sitemaps %q, want %d", c.File, got, *c.Sitemaps)
			}
		}
		if c.Delay != nil {
			answers++
			var seconds float64 // null leaves it 0
			if err := json.Unmarshal(c.Delay, &seconds); err != nil {
				t.Fatal(err)
			}
			if got := rules.CrawlDelay(); got.Seconds() != seconds {
				t.Errorf("%s: %s has a delay of %v, want %v s", c.File, c.Agent, got, seconds)
			}
		}
	}
	if answers != 91 {
		t.Errorf("checked %d answers, want 91", answers)
	}
}
