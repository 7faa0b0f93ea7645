package monitor

import (
	"embed"
	"fmt"
	"hash/crc32"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/trawl/trawl/internal/webassets"
)

//go:embed assets
var assets embed.FS

func addAssets(mux *http.ServeMux) {
	files := map[string]func() string{
		"assets/shared.css": func() string { return webassets.ThemeCSS() + webassets.PlotCSS() + webassets.GraphCSS() },
		"assets/uplot.js":   webassets.PlotJS,
		"assets/widget.js":  webassets.GraphJS,
	}
	names, _ := fs.Glob(assets, "assets/*") // neither this nor the reading can fail
	for _, name := range names {
		files[name] = func() string {
			content, _ := assets.ReadFile(name)
			return string(content)
		}
	}
	for name, load := range files {
		route := "/" + name
		if name == "assets/index.html" {
			route = "/{$}"
		}
		mux.Handle("GET "+route, serveFile(name, load))
	}
}

// serveFile loads a file when it is first asked for, as most monitors are only ever scraped.
func serveFile(name string, load func() string) http.HandlerFunc {
	// The system's table of types can call a script plain text, which a browser then refuses to run.
	contentType := map[string]string{".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}[path.Ext(name)]
	loaded := sync.OnceValues(func() (content, tag string) {
		content = load()
		return content, fmt.Sprintf(`"%x"`, crc32.ChecksumIEEE([]byte(content)))
	})
	return func(w http.ResponseWriter, r *http.Request) {
		content, tag := loaded()
		w.Header().Set("Content-Type", contentType+"; charset=utf-8")
		w.Header().Set("Cache-Control", "private, no-cache")
		w.Header().Set("ETag", tag)
		http.ServeContent(w, r, name, time.Time{}, strings.NewReader(content))
	}
}
