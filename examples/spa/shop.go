package main

import (
	"io"
	"net/http"
)

// shell is what the shop answers for every page.
const shell = `<!doctype html>
<title>The Net Loft</title>
<div id="app"></div>
<script type="module">
  /** @type {{path: string, name: string, price: string}[]} */
  const books = await (await fetch('/api/books')).json();
  const book = books.find(b => b.path === location.pathname);
  document.getElementById('app').innerHTML = book
    ? '<article><h1>' + book.name + '</h1><p class="price">' + book.price + '</p></article>'
    : books.map(b => '<a href="' + b.path + '">' + b.name + '</a>').join(' ');
</script>`

const books = `[
  {"path": "/books/moby-dick", "name": "Moby-Dick", "price": "12.50"},
  {"path": "/books/kidnapped", "name": "Kidnapped", "price": "7.00"}
]`

func shop() http.Handler {
	mux := http.NewServeMux()
	for pattern, body := range map[string]string{"/{$}": shell, "/books/": shell, "/api/books": books} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
	}
	return mux
}
