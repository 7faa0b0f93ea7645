package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trawl/trawl/crawler"
)

// An output is a destination that has been checked but not opened.
type output struct {
	// flag and name, which holds no secret, are for errors.
	flag, name string
	// path is the file or folder that it writes to, if any.
	path string
	// tables says that it is a database, which can hold both records and items.
	tables bool
	// open is called for each pass.
	open func(ctx context.Context) (crawler.Sink, error)
}

const stdoutName = "stdout"

// checkOutputs refuses an output that would replace an input or another output. redirected is
// the file behind stdout, or nil.
func checkOutputs(outputs []output, inputs []input, redirected fs.FileInfo) error {
	existing := make([]fs.FileInfo, len(outputs))
	for i, out := range outputs {
		if out.path != "" {
			existing[i], _ = os.Stat(out.path)
		} else if out.name == stdoutName {
			existing[i] = redirected
		}
		for _, in := range inputs {
			if os.SameFile(existing[i], in.info) {
				return fmt.Errorf("--%s %s: it is also the input of --%s", out.flag, out.name, in.flag)
			}
		}
		for j, earlier := range outputs[:i] {
			if os.SameFile(existing[i], existing[j]) || out.place() == earlier.place() {
				return out.repeats(earlier)
			}
		}
	}
	return nil
}

func (o output) repeats(earlier output) error {
	return fmt.Errorf("--%s %s: it is given twice, first as --%s %s", o.flag, o.name, earlier.flag, earlier.name)
}

// openOutputs returns the sinks that it opened, for the caller to close even after an error.
// Only a server can tell that two URLs are one database, so that is looked for here.
func openOutputs(ctx context.Context, outputs []output) (opened []crawler.Sink, err error) {
	var kept []output
	// An --items database gives way to an --out, so those come first.
	for _, out := range slices.SortedStableFunc(slices.Values(outputs), func(a, b output) int { return strings.Compare(b.flag, a.flag) }) {
		sink, err := out.open(ctx)
		if err != nil {
			return opened, err
		}
		opened = append(opened, sink)
		switch i, err := repeatedDatabase(ctx, opened); {
		case err != nil:
			return opened, fmt.Errorf("--%s %s: %w", out.flag, out.name, err)
		case i < 0:
			kept = append(kept, out)
		case kept[i].flag == out.flag:
			return opened, usageError{out.repeats(kept[i])}
		default:
			_, opened = sink.Close(), opened[:len(kept)] // it wrote nothing
		}
	}
	return opened, nil
}

// place is the same for two spellings of an output that does not exist yet.
func (o output) place() string {
	absolute, err := filepath.Abs(o.path)
	if o.path == "" || err != nil {
		return o.name
	}
	return withoutLinks(absolute)
}

// withoutLinks follows the links in as much of an absolute path as exists.
func withoutLinks(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if folder := filepath.Dir(path); folder != path {
		return filepath.Join(withoutLinks(folder), filepath.Base(path))
	}
	return path
}
