package version

import (
	"runtime/debug"
	"testing"
)

func TestOf(t *testing.T) {
	other := debug.Module{Path: "example.com/app", Version: "v9.0.0"}
	for want, info := range map[string]*debug.BuildInfo{
		"1.2.0": {Main: debug.Module{Path: module, Version: "v1.2.0"}},
		"0.3.1": {Main: other, Deps: []*debug.Module{{Path: module, Version: "v0.3.1"}}},
		"dev":   {Main: debug.Module{Path: module, Version: "(devel)"}, Deps: []*debug.Module{&other}},
	} {
		if got := of(info); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
