package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trawl/trawl/extractors"
)

// A field is something that --with can add to each record.
type field struct {
	name string
	add  func(p *plan)
}

func optionalFields() []field {
	return []field{
		{"links", func(p *plan) { p.config.Extractors = append(p.config.Extractors, extractors.ListLinks()) }},
		{"headers", func(p *plan) { p.config.KeepHeaders = true }},
		{"body", func(p *plan) { p.config.KeepBody = true }},
		{"meta", func(p *plan) { p.config.Extractors = append(p.config.Extractors, extractors.Meta()) }},
		{"text", withText},
		{"markdown", withMarkdown},
	}
}

// fieldFlags say what a record holds.
type fieldFlags struct{ with []string }

func (g *fieldFlags) register(cmd *cobra.Command) {
	var names []string
	for _, f := range optionalFields() {
		names = append(names, f.name)
	}
	section(cmd, "Output").add("with", "", choiceList(&g.with, names...),
		"More fields in each record, with commas between: "+strings.Join(names, ", ")+".")
}

func (g *fieldFlags) apply(p *plan) error {
	p.fields = g.with
	for _, f := range optionalFields() {
		if slices.Contains(p.fields, f.name) {
			f.add(p)
		}
	}
	return nil
}
