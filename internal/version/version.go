// Package version tells which version of trawl a program was built with.
package version

import (
	"runtime/debug"
	"strings"
)

const module = "github.com/trawl/trawl"

// String returns the version without its "v", as in "1.2.0", or "dev" if the build has none.
// Either is valid as a product version in a User-Agent header.
func String() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		info = new(debug.BuildInfo)
	}
	return of(info)
}

func of(info *debug.BuildInfo) string {
	for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
		if number, ok := strings.CutPrefix(m.Version, "v"); ok && m.Path == module {
			return number
		}
	}
	return "dev"
}
