//go:build unix

package main

import (
	"compress/gzip"
	"database/sql"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/trawl/trawl/crawler"
)

// An outputReader returns the URL of each page in an output.
type outputReader func(path, origin string) ([]string, error)

// soakOutputs names an output of each durable kind.
func soakOutputs() map[string]outputReader {
	return map[string]outputReader{
		"a.jsonl": streamed(jsonlURLs), "a.jsonl.gz": streamed(jsonlURLs), "a.json": streamed(jsonURLs), "a.json.gz": streamed(jsonURLs),
		"a.csv": streamed(csvURLs), "a.csv.gz": streamed(csvURLs), "bodies/": bodyURLs,
		"a.db": sqliteURLs, "a.parquet": parquetURLs, "a.warc.gz": streamed(archivedURLs),
	}
}

func streamed(read func(io.Reader) ([]string, error)) outputReader {
	return func(path, _ string) ([]string, error) {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		if !strings.HasSuffix(path, ".gz") {
			return read(file)
		}
		plain, err := gzip.NewReader(file)
		if err != nil {
			return nil, err
		}
		return read(plain)
	}
}

func jsonlURLs(r io.Reader) (urls []string, err error) {
	for decoder := json.NewDecoder(r); ; {
		var record crawler.Record
		if err := decoder.Decode(&record); errors.Is(err, io.EOF) {
			return urls, nil
		} else if err != nil {
			return nil, err
		}
		urls = append(urls, record.URL)
	}
}

func jsonURLs(r io.Reader) (urls []string, err error) {
	var records []crawler.Record
	data, err := io.ReadAll(r)
	err = errors.Join(err, json.Unmarshal(data, &records))
	for _, record := range records {
		urls = append(urls, record.URL)
	}
	return urls, err
}

func csvURLs(r io.Reader) (urls []string, err error) {
	rows, err := csv.NewReader(r).ReadAll()
	for i := 1; i < len(rows); i++ {
		urls = append(urls, rows[i][slices.Index(rows[0], "url")])
	}
	return urls, err
}

// bodyURLs knows each body by its title. Any other file is a stray.
func bodyURLs(dir, origin string) (urls []string, err error) {
	title := regexp.MustCompile("<title>(.*)</title>")
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		body, err := os.ReadFile(path)
		match := title.FindSubmatch(body)
		if match == nil {
			return errors.Join(err, errors.New(path+" is not a body"))
		}
		urls = append(urls, origin+string(match[1]))
		return nil
	})
	return urls, err
}

func sqliteURLs(path, _ string) ([]string, error) {
	db, err := sql.Open("sqlite", path)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	var urls string
	err = db.QueryRow("select group_concat(url, ' ') from pages").Scan(&urls)
	return strings.Fields(urls), err
}

func parquetURLs(path, _ string) (urls []string, err error) {
	rows, err := parquet.ReadFile[struct {
		URL string `parquet:"url"`
	}](path)
	for _, row := range rows {
		urls = append(urls, row.URL)
	}
	return urls, err
}

// archivedURLs lists the responses, but for robots.txt, which each run may ask for.
func archivedURLs(r io.Reader) (urls []string, err error) {
	archive, err := io.ReadAll(r)
	target := regexp.MustCompile(`WARC-Target-URI: (\S+)`)
	for record := range strings.SplitSeq(string(archive), "WARC/1.1\r\n") {
		if strings.Contains(record, "WARC-Type: response\r\n") && !strings.Contains(record, "/robots.txt") {
			urls = append(urls, target.FindStringSubmatch(record)[1])
		}
	}
	return urls, err
}
