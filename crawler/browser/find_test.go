package browser_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/browser"
	ct "github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/middleware"
)

func TestMissingChromium(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "chromium")
	t.Setenv("TRAWL_CHROMIUM", missing)
	site := ct.NewSite(t, ct.Routes{"/plain": ct.Page(), "/app": app("show('x')")})
	try := func(options browser.Options, path string) (ct.Result, error) {
		return ct.New(t, crawler.Config{Middleware: middleware.Standard(browser.Render(options))}).Try(t.Context(), site.URL+path)
	}

	_, err := try(browser.Options{}, "/plain")
	if !errors.Is(err, browser.ErrNoChromium) || len(site.Hits()) > 0 {
		t.Fatalf("always: error %v after the requests %q", err, site.Targets())
	}
	wantText(t, err.Error(), missing, "install", "TRAWL_CHROMIUM")

	result, err := try(browser.Options{When: browser.NeedsScript}, "/plain")
	if err != nil || result.Pages != 1 {
		t.Errorf("auto, a plain page: error %v and %d pages", err, result.Pages)
	}
	wantText(t, strings.Join(result.Warnings, "\n"), "install")

	result, err = try(browser.Options{When: browser.NeedsScript}, "/app")
	if !errors.Is(err, browser.ErrNoChromium) || len(result.Records) > 0 {
		t.Fatalf("auto, an application: error %v and records %+v", err, result.Records)
	}
	wantText(t, err.Error(), site.URL+"/app")
}
