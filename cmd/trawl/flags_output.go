package main

import (
	"slices"

	"github.com/spf13/cobra"
)

// outputFlags say where the records go.
type outputFlags struct{ targets []string }

func (g *outputFlags) register(cmd *cobra.Command) {
	out := repeated("DEST", &g.targets, nonEmpty)
	out.isPath = true
	section(cmd, "Output").add("out", "o", out, "Where records go, instead of JSON Lines on stdout: "+outputForms()+".")
}

func (g *outputFlags) apply(p *plan) error {
	targets := g.targets
	// The records are not mixed in where another flag already writes to stdout.
	if len(targets) == 0 && !slices.ContainsFunc(p.outputs, func(out output) bool { return out.name == stdoutName }) {
		targets = []string{"-"}
	}
	for _, target := range targets {
		if err := p.addOutput(destination{flag: "out", target: target}); err != nil {
			return err
		}
	}
	return nil
}
