package main

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/trawl/trawl/crawler/history"
	"github.com/trawl/trawl/crawler/history/view"
)

func explainCommand(con *console) *cobra.Command {
	var stored storedCrawl
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "explain --state STATE URL",
		Short: "Say what became of a URL in a stored crawl",
		Long: `Explain prints the path of links from a seed to a URL and each attempt at it, or the rule that
turned it away. The URL may lack its scheme, or be only a path on the first seed's site.`,
		Example: `  trawl explain --state crawl https://example.com/pricing
  trawl explain --state crawl /pricing --json`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: action(func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usageError{errors.New("explain takes one URL: trawl " + cmd.Use)}
			}
			return stored.read(cmd.Context(), func(crawl *history.Crawl) error {
				x, err := crawl.Explain(cmd.Context(), args[0])
				switch {
				case errors.Is(err, history.ErrBadURL):
					return usageError{err}
				case err != nil:
					return err
				case asJSON:
					return writeIndented(con.stdout, x)
				}
				return view.Explanation(con.stdout, x)
			})
		}),
	}
	stored.register(cmd).toggle("json", "", &asJSON, "Print the explanation as JSON.")
	return cmd
}

func writeIndented[T *history.Explanation | *history.Report](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
