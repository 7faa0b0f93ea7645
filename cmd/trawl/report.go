package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/trawl/trawl/crawler/history"
	"github.com/trawl/trawl/crawler/history/view"
)

func reportCommand(con *console) *cobra.Command {
	var stored storedCrawl
	var out string
	var asJSON bool
	examples := history.DefaultExamples
	cmd := &cobra.Command{
		Use:   "report --state STATE",
		Short: "Sum up a stored crawl, in the terminal or as a page",
		Long: `Report prints the totals of a crawl, its failures by kind, what was turned away, redirect chains,
the slowest and largest pages, duplicates, depths and hosts.`,
		Example: `  trawl report --state crawl
  trawl report --state crawl --out report.html`,
		Args: noArguments,
		RunE: action(func(cmd *cobra.Command, _ []string) error {
			write, err := reportFormat(out, asJSON)
			if err != nil {
				return usageError{err}
			}
			return stored.export(cmd.Context(), con, out, func(ctx context.Context, crawl *history.Crawl, w io.Writer) error {
				report, err := crawl.Report(ctx, examples)
				if err != nil {
					return err
				}
				return write(w, report)
			})
		}),
	}
	f := stored.register(cmd)
	f.add("out", "o", filename("FILE", &out), "Write to a file: .html for one self-contained page with plots, .json or .txt.")
	f.add("examples", "", count(&examples, 1), "The most URLs in each list.")
	f.toggle("json", "", &asJSON, "Print the report as JSON.")
	return cmd
}

func reportFormat(out string, asJSON bool) (func(io.Writer, *history.Report) error, error) {
	toStdout := out == "" || out == "-"
	switch {
	case hasEnding(out, ".json"), toStdout && asJSON:
		return writeIndented[*history.Report], nil
	case asJSON:
		return nil, errors.New("with --json, --out must end in .json")
	case hasEnding(out, ".html", ".htm"):
		return view.ReportHTML, nil
	case hasEnding(out, ".txt"), toStdout:
		return view.Report, nil
	}
	return nil, unknownEnding(out, ".html, .json or .txt")
}

// unknownEnding does not quote an address, which may hold a password.
func unknownEnding(out, endings string) error {
	if scheme := addressScheme.FindString(out); scheme != "" {
		out = scheme + "…"
	}
	return fmt.Errorf("--out %s: it must be a file whose name ends in %s", out, endings)
}
