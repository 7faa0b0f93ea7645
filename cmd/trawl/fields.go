package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/extractors"
)

// itemFlags say what is scraped, and how the pages of a list are turned.
type itemFlags struct {
	follow, cursors []crawler.Extractor
	each            string
	fields          []extractors.Field
	targets         []string
}

func (g *itemFlags) register(cmd *cobra.Command) {
	field, items := repeated("NAME=SEL", &g.fields, parseField), repeated("DEST", &g.targets, nonEmpty)
	field.pair, items.isPath = "=", true
	f := section(cmd, "Items")
	f.add("follow", "", repeated("SEL", &g.follow, extractors.Follow),
		"Follow only these links, and Link headers with rel=next. SEL is CSS with an optional @attribute, an XPath if it starts with / or ./, or a JSONPath if it starts with $.")
	f.add("cursor", "", repeated("PARAM=SEL", &g.cursors, parseCursor), "Turn pages by requesting each URL again, with this query parameter set to what SEL matches.")
	f.add("each", "", text("SEL", &g.each), "Make an item of each match, instead of each page.")
	f.add("field", "", field, "A field of each item: text, an attribute or a JSON value, and null if nothing matches.")
	f.add("items", "", items, "Where items go, as for --out: their fields, and _url for their page. They are also in their pages' records.")
}

func (g *itemFlags) apply(p *plan) error {
	p.follow = append(p.follow, g.follow...)
	p.config.Extractors = append(p.config.Extractors, g.cursors...)
	if len(g.fields) == 0 {
		if g.each != "" || len(g.targets) > 0 {
			return errors.New("--each and --items need at least one --field NAME=SEL")
		}
		return nil
	}
	// Without --each, an error can only be about a field.
	if _, err := extractors.Fields("", g.fields...); err != nil {
		return fmt.Errorf("--field: %w", err)
	}
	extract, err := extractors.Fields(g.each, g.fields...)
	if err != nil {
		return fmt.Errorf("--each: %w", err)
	}
	p.config.Extractors = append(p.config.Extractors, extract)

	columns := make([]string, len(g.fields))
	for i, field := range g.fields {
		columns[i] = field.Name
	}
	for _, target := range g.targets {
		if err := p.addOutput(destination{flag: "items", target: target, items: true, columns: columns}); err != nil {
			return err
		}
	}
	return nil
}

func parseField(arg string) (extractors.Field, error) {
	name, selector, ok := strings.Cut(arg, "=")
	// In a[rel=next], the equals sign is the selector's.
	if !ok || strings.Count(name, "[") > strings.Count(name, "]") {
		return extractors.Field{}, fmt.Errorf("%q needs a name and a selector, as in title=h1", arg)
	}
	return extractors.Field{Name: strings.TrimSpace(name), Selector: selector}, nil
}

func parseCursor(arg string) (crawler.Extractor, error) {
	cursor, err := parseField(arg)
	if err != nil {
		return nil, err
	}
	return extractors.Cursor(cursor.Name, cursor.Selector)
}
