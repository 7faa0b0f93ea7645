// Download fetches one page, following its redirects, and shows the headers and the body.
//
//	go run ./examples/download [URL]
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/examples/internal/demo"
	"github.com/trawl/trawl/middleware"
)

func main() {
	seeds, stop := demo.Seeds(os.Args[1:])
	err := run(context.Background(), os.Stdout, seeds)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, urls []string) error {
	// With no extractor, a crawler fetches its seeds and nothing else.
	c, err := crawler.New(crawler.Config{Middleware: middleware.Standard(), KeepHeaders: true, KeepBody: true})
	if err != nil {
		return err
	}
	for record, err := range c.Records(ctx, urls...) {
		if err != nil {
			return err
		}
		if record.Error != nil {
			return fmt.Errorf("%s: %s", record.URL, printable(record.Error.Error()))
		}
		fmt.Fprintln(out, record.Status, record.URL)
		for _, name := range slices.Sorted(maps.Keys(record.Headers)) {
			fmt.Fprintln(out, printable(name+": "+strings.Join(record.Headers[name], ", ")))
		}
		if len(record.BodyBase64) > 0 {
			fmt.Fprintf(out, "\n(%d bytes that are not text)\n", record.Size)
		} else {
			fmt.Fprintf(out, "\n%s\n", printable(record.Body))
		}
	}
	return nil
}

// printable drops the control characters with which a site could steer the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}
