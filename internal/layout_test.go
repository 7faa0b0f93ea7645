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

// The engine's own packages are out of a user's reach, so a built-in plugin does without them too.
func TestPluginsUseOnlyExportedContracts(t *testing.T) {
	engine := []string{module + "internal/frontier", module + "internal/schedule", module + "internal/store", module + "internal/wire"}
	args := []string{"list", "-f", `{{range .Imports}}{{$.ImportPath}} {{.}}{{"\n"}}{{end}}`}
	for _, pattern := range []string{"middleware/...", "extractors/...", "sinks/...", "crawler/browser", "crawler/linkcheck", "cmd/trawl"} {
		args = append(args, module+pattern)
	}
	out, err := exec.CommandContext(t.Context(), "go", args...).CombinedOutput()
	if err != nil || !strings.Contains(string(out), module+"middleware "+module+"crawler\n") {
		t.Fatalf("go list: %v\n%s", err, out)
	}
	for line := range strings.Lines(string(out)) {
		if plugin, imported, _ := strings.Cut(strings.TrimSpace(line), " "); slices.Contains(engine, imported) {
			t.Errorf("%s imports %s", plugin, imported)
		}
	}
}
