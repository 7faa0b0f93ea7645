package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/trawl/trawl/extractors/content"
	"github.com/trawl/trawl/extractors/dedupe"
	"github.com/trawl/trawl/extractors/pdf"
)

func withText(p *plan) { p.config.Extractors = append(p.config.Extractors, content.Text()) }

func withMarkdown(p *plan) { p.config.Extractors = append(p.config.Extractors, content.Markdown()) }

// contentFlags say which pages are duplicates, and what reading a PDF may cost.
type contentFlags struct {
	dedupe     string
	similarity int
	pdf        pdf.Options
}

func (g *contentFlags) register(cmd *cobra.Command) {
	g.similarity = dedupe.DefaultSimilarity * 100
	g.pdf = pdf.Options{Timeout: pdf.DefaultTimeout, MaxMemory: pdf.DefaultMaxMemory}
	f := section(cmd, "Content")
	f.add("dedupe", "", choice(&g.dedupe, "exact", "near"), "Set duplicate_of on a page whose main content was seen, and do not follow its links.")
	f.add("similarity", "", count(&g.similarity, 70), "For --dedupe near, the percentage of their text that two pages must share, from 70 to 100.")
	f.add("pdf-timeout", "", duration(&g.pdf.Timeout), "The time for reading one PDF.")
	f.add("pdf-memory", "", size(&g.pdf.MaxMemory), "The memory for reading one PDF.")
}

func (g *contentFlags) apply(p *plan) error {
	switch {
	case g.similarity > 100:
		return fmt.Errorf("--similarity must be from 70 to 100, not %d", g.similarity)
	case p.flags.Changed("similarity") && g.dedupe != "near":
		return errors.New("--similarity needs --dedupe near")
	case g.pdf.MaxMemory < pdf.LeastMemory || g.pdf.MaxMemory > pdf.MostMemory:
		return fmt.Errorf("--pdf-memory must be from %dMiB to %dGiB", pdf.LeastMemory>>20, pdf.MostMemory>>30)
	case g.dedupe == "exact":
		p.use(dedupe.Exact())
	case g.dedupe == "near":
		p.use(dedupe.Near(float64(g.similarity) / 100))
	}

	var fields pdf.Fields
	for name, field := range map[string]pdf.Fields{"text": pdf.Text, "markdown": pdf.Markdown, "meta": pdf.Pages} {
		if slices.Contains(p.fields, name) {
			fields |= field
		}
	}
	if fields != 0 {
		p.config.Extractors = append(p.config.Extractors, pdf.Extractor(fields, g.pdf))
	}
	return nil
}
