package pdf_test

import (
	"context"
	"fmt"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/extractors"
	"github.com/trawl/trawl/extractors/pdf"
	"github.com/trawl/trawl/middleware"
)

func ExampleExtractor() {
	c, err := crawler.New(crawler.Config{
		Middleware: middleware.Standard(),
		Extractors: []crawler.Extractor{extractors.Links(), pdf.Extractor(pdf.Text|pdf.Pages, pdf.Options{})},
	})
	if err != nil {
		panic(err)
	}
	for record, err := range c.Records(context.Background(), "https://reports.example/") {
		if err != nil {
			panic(err)
		}
		if record.Meta != nil {
			fmt.Printf("%s has %d pages, and begins %.40q\n", record.URL, record.Meta.Pages, record.Text)
		}
	}
}
