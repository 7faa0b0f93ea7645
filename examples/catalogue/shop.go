package main

import (
	"io"
	"net/http"
)

// shop serves the catalogue that the example reads.
func shop() http.Handler {
	mux := http.NewServeMux()
	for pattern, markup := range map[string]string{
		"/{$}": `<li class="book"><h3><a href="/books/1">Moby-Dick</a></h3><p class="price">£12.50</p></li>
			<li class="book"><h3><a href="/books/2">Kidnapped</a></h3><p class="price">£7.00</p><del>£9.00</del></li>
			<a class="next" href="/page/2">More</a>`,
		"/page/2": `<li class="book"><h3><a href="/books/3">Typhoon, first edition</a></h3><p class="price">£1,250.00</p></li>`,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<!doctype html>"+markup) })
	}
	return mux
}
