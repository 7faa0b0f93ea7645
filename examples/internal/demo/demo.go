// Package demo serves the small local site that the examples crawl when they are given no URL.
package demo

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
)

// Seeds returns urls or, if there are none, the address of a local bookshop that is open until
// stop is called.
func Seeds(urls []string) (seeds []string, stop func()) {
	if len(urls) > 0 {
		return urls, func() {}
	}
	shop := httptest.NewServer(bookshop())
	return []string{shop.URL}, shop.Close
}

func bookshop() http.Handler {
	mux := http.NewServeMux()
	page := func(pattern, title, body string) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprintf(w, "<!doctype html>\n<title>%s</title>\n<h1>%[1]s</h1>\n%s\n", title, body)
		})
	}
	page("/{$}", "The Net Loft", `<a href="/books">Books</a> <a href="/sale">Sale</a> <a href="/staff">Staff</a>`)
	page("/books", "Books", `<a href="/books/moby-dick">Moby-Dick</a> <a href="/books/kidnapped">Kidnapped</a> <a href="/books/lost">Lost</a>`)
	page("/books/moby-dick", "Moby-Dick", `<p class="price">12.50</p>`)
	page("/books/kidnapped", "Kidnapped", `<p class="price">7.00</p>`)
	mux.Handle("/sale", http.RedirectHandler("/books", http.StatusFound))
	mux.HandleFunc("/robots.txt", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "User-agent: *\nDisallow: /staff\n")
	})
	return mux
}
