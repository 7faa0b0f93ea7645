package main

import (
	"github.com/spf13/cobra"
)

// A group is some flags that belong together, in a file of their own.
type group interface {
	// register declares the flags, each with a value that checks its own argument.
	register(cmd *cobra.Command)
	// apply checks the flags against each other and adds what they ask for to the plan. It may read
	// files, but must leave writing and the network to what it adds. Its error names the flag.
	apply(p *plan) error
}

// fetchGroups returns the flags of every command that crawls, in the order in which they are
// applied and shown.
func fetchGroups() []group {
	return []group{
		&seedFlags{}, // first, since it reads the config file, which sets the others
		&scopeFlags{},
		&budgetFlags{},
		&paceFlags{},
		&requestFlags{},
		&routeFlags{},
		&authFlags{},
		&loginFlags{}, // after requestFlags, for --no-cookies
		&trustFlags{},
		&replayFlags{}, // after all that set a transport, which it replaces
		&limitFlags{},
		&renderFlags{}, // after the timeout and the limits, which it reads
		&listenFlags{},
		&messageFlags{},
	}
}

// recordGroups returns the flags that say what to keep of a crawl, and where.
func recordGroups() []group {
	return []group{
		&discoveryFlags{},
		&fieldFlags{},
		&contentFlags{}, // after the fields, which it reads
		&itemFlags{},    // before --out, which leaves stdout to --items -
		&outputFlags{},
		&stateFlags{}, // after the outputs, which it checks
	}
}

// crawling gives cmd the flags of groups, and has it call do with the plan that they make.
func crawling(cmd *cobra.Command, con *console, groups []group, do func(*cobra.Command, *plan) error) *cobra.Command {
	for _, g := range groups {
		g.register(cmd)
	}
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		p := &plan{con: con, flags: cmd.Flags(), args: args}
		for _, g := range groups {
			if err := g.apply(p); err != nil {
				return usageError{err}
			}
		}
		if err := p.check(); err != nil {
			return usageError{err}
		}
		return do(cmd, p)
	})
	return cmd
}
