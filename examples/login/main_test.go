package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"sync/atomic"
)

// newShop serves a catalogue of three pages, with sessions that last for two.
func newShop() *httptest.Server {
	var pagesLeft atomic.Int64
	mux := http.NewServeMux()
	mux.HandleFunc("GET /login", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, `<!doctype html><form method=post><input type=hidden name=csrf value=7><input name=user><input type=password name=password></form>`)
	})
	mux.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("csrf") != "7" || r.FormValue("user") != "ann" || r.FormValue("password") != "ahoy" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		pagesLeft.Store(2)
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "1"})
	})
	mux.HandleFunc("/catalogue", func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("session"); err != nil || pagesLeft.Add(-1) < 0 {
			http.Redirect(w, r, "/login?next=/catalogue", http.StatusFound)
			return
		}
		page, _ := strconv.Atoi(r.FormValue("page"))
		_, _ = fmt.Fprintf(w, `<div class=product><h2>%s</h2><p class=price>%d.50</div><a href="?page=%d">Next</a><a href=/logout>Log out</a>`,
			[]string{"Net", "Float", "Twine"}[page], 9-page, min(page+1, 2))
	})
	return httptest.NewServer(mux)
}

func Example() {
	shop := newShop()
	defer shop.Close()
	os.Args = []string{"login", shop.URL, "ann"}
	_ = os.Setenv("SHOP_PASSWORD", "ahoy")
	main()
	// Output:
	// "Net" costs "9.50"
	// "Float" costs "8.50"
	// "Twine" costs "7.50"
}
