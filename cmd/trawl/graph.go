package main

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/trawl/trawl/crawler/history"
	"github.com/trawl/trawl/crawler/history/view"
)

func graphCommand(con *console) *cobra.Command {
	var stored storedCrawl
	var out string
	var limit int
	cmd := &cobra.Command{
		Use:   "graph --state STATE --out FILE",
		Short: "Write the link graph of a stored crawl",
		Long:  "Graph writes the URLs that entered a crawl, and the links and redirects among them.",
		Example: `  trawl graph --state crawl --out graph.html
  trawl graph --state crawl --out graph.dot --max-nodes 200`,
		Args: noArguments,
		RunE: action(func(cmd *cobra.Command, _ []string) error {
			write, err := graphFormat(out)
			if err != nil {
				return usageError{err}
			}
			return stored.export(cmd.Context(), con, out, func(ctx context.Context, crawl *history.Crawl, w io.Writer) error {
				graph, err := crawl.Graph(ctx, limit)
				if err != nil {
					return err
				}
				return write(w, graph)
			})
		}),
	}
	f := stored.register(cmd)
	f.add("out", "o", filename("FILE", &out), "The file: .html for an interactive page, .graphml, or .dot for Graphviz.")
	f.add("max-nodes", "", count(&limit, 1), "Keep only this many URLs, those nearest to the seeds.")
	return cmd
}

func graphFormat(out string) (func(io.Writer, *history.Graph) error, error) {
	const endings = ".html, .graphml or .dot"
	switch {
	case out == "":
		return nil, errors.New("--out must name a file that ends in " + endings)
	case hasEnding(out, ".html", ".htm"):
		return view.GraphHTML, nil
	case hasEnding(out, ".graphml"):
		return view.GraphML, nil
	case hasEnding(out, ".dot", ".gv"):
		return view.GraphDOT, nil
	}
	return nil, unknownEnding(out, endings)
}
