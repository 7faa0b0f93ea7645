package internal_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/trawl/trawl/"

// refuse fails if one of the packages links one whose path contains any of the parts.
func refuse(t *testing.T, packages []string, parts ...string) {
	t.Helper()
	for _, name := range packages {
		out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", module+name).CombinedOutput()
		if err != nil || !strings.Contains(string(out), "github.com/gocolly/colly") {
			t.Fatalf("go list -deps %s: %v\n%s", name, err, out)
		}
		for path := range strings.FieldsSeq(string(out)) {
			if slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(path, part) }) {
				t.Errorf("%s links %s", name, path)
			}
		}
	}
}

func TestCrawlerImportsNoPlugin(t *testing.T) {
	refuse(t, []string{"crawler"}, module+"middleware", module+"extractors", module+"sinks",
		module+"crawler/state", module+"crawler/browser", module+"crawler/monitor", module+"crawler/crawlertest")
}

func TestMainPackagesLinkNothingHeavy(t *testing.T) {
	refuse(t, []string{"crawler", "middleware", "extractors", "sinks"}, "pebble", "sqlite", "pgx", "parquet", "pdf", "chromedp", "prometheus")
}
