package periodic_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"time"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/periodic"
	"github.com/trawl/trawl/crawler/state/disk"
	"github.com/trawl/trawl/extractors"
	"github.com/trawl/trawl/middleware"
	"github.com/trawl/trawl/sinks"
)

func ExampleRun() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	state := disk.New("watch")
	log.Print(periodic.Run(ctx, periodic.Config{
		State:    state,
		Schedule: periodic.Every(6 * time.Hour),
		Pass: func(ctx context.Context, mode crawler.Mode) (crawler.Summary, error) {
			c, err := crawler.New(crawler.Config{
				State: state, Mode: mode,
				Middleware: middleware.Standard(),
				Extractors: []crawler.Extractor{extractors.Links()},
				Sinks:      []crawler.Sink{sinks.JSONL(os.Stdout)},
			})
			if err != nil {
				return crawler.Summary{}, err
			}
			return c.Run(ctx, "https://example.com/")
		},
	}))
}

func ExampleCron() {
	nightly, err := periodic.Cron("TZ=UTC 30 4 * * *")
	if err != nil {
		panic(err)
	}
	fmt.Println(nightly(time.Date(2024, time.May, 1, 9, 0, 0, 0, time.UTC)))
	// Output: 2024-05-02 04:30:00 +0000 UTC
}
