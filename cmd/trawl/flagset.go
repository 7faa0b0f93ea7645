package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// sectionNote is the annotation that holds a flag's heading in the help.
const sectionNote = "trawl_section"

// A flagSet adds flags to a command, under one heading of its help.
type flagSet struct {
	cmd   *cobra.Command
	title string
}

// section returns the set of cmd's flags that has this title. Sections appear in the order in
// which they get their first flag.
func section(cmd *cobra.Command, title string) flagSet {
	cmd.Flags().SortFlags = false
	return flagSet{cmd, title}
}

// add registers a flag that takes an argument. The help adds the argument's name, the default
// and whether it can be repeated to usage.
func (f flagSet) add(name, shorthand string, v *value, usage string) {
	f.file(f.cmd.Flags().VarPF(v, name, shorthand, usage))
	if err := f.cmd.RegisterFlagCompletionFunc(name, v.complete); err != nil {
		panic(err) // only for a flag that is declared twice
	}
}

// toggle registers a flag that is off unless it is given.
func (f flagSet) toggle(name, shorthand string, target *bool, usage string) {
	flag := f.cmd.Flags().VarPF(boolean(target), name, shorthand, usage)
	flag.NoOptDefVal = "true"
	f.file(flag)
}

func (f flagSet) file(flag *pflag.Flag) {
	flag.Annotations = map[string][]string{sectionNote: {f.title}}
}
