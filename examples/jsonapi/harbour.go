package main

import (
	"encoding/json"
	"io"
	"net/http"
)

// harbour serves the API that the example reads.
func harbour() http.Handler {
	pages := map[string]string{
		"": `{"cursor": "b7", "results": [
			{"id": 9007199254740993, "boat": {"name": "Kittiwake"}, "at": "2024-05-01T06:10:00Z", "catch": [{"species": "cod"}, {"species": "ling"}]}]}`,
		"b7": `{"cursor": null, "results": [
			{"id": 9007199254740994, "boat": {"name": "Fulmar"}, "at": "2024-05-02T05:45:00Z", "catch": [{"species": "hake"}]}]}`,
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /landings", func(w http.ResponseWriter, r *http.Request) {
		var search struct {
			Year  int
			After string
		}
		if json.NewDecoder(r.Body).Decode(&search) != nil || search.Year == 0 {
			http.Error(w, "a search needs a year", http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, pages[search.After])
	})
	return mux
}
