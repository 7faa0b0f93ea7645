package appendfile

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, path string) *File {
	t.Helper()
	f, err := Open(path)
	must(t, err)
	t.Cleanup(func() { f.Close() })
	return f
}

// begun returns a file that holds "kept" before its position and "lost" after it.
func begun(t *testing.T) (path string, position []byte) {
	path = filepath.Join(t.TempDir(), "out")
	f := open(t, path)
	must(t, f.Restore(nil, nil))
	f.Write([]byte("kept"))
	position, err := f.Checkpoint([]byte("state"))
	must(t, err)
	f.Write([]byte("lost"))
	must(t, f.Close())
	return path, position
}

func TestRestoreReturnsToTheCheckpoint(t *testing.T) {
	path, position := begun(t)
	f := open(t, path)
	var state []byte
	must(t, f.Restore(position, func(s []byte) error { state = s; return nil }))
	if again, err := f.Checkpoint(state); err != nil || !bytes.Equal(again, position) {
		t.Errorf("the position is %s, want %s: %v", again, position, err)
	}
	f.Write([]byte("!"))
	if got, _ := os.ReadFile(path); string(got) != "kept!" || f.Size() != 5 {
		t.Errorf("got %q, size %d", got, f.Size())
	}
}

func TestARefusalChangesNothing(t *testing.T) {
	for want, c := range map[string]struct{ content, position string }{
		"removed":      {},
		"shortened":    {content: "kep"},
		"replaced":     {content: "something else"},
		"version 2":    {"keptlost", `{"version":2}`},
		"damaged":      {"keptlost", "{"},
		"not accepted": {content: "keptlost"},
	} {
		path, position := begun(t)
		must(t, os.Remove(path))
		if c.content != "" {
			must(t, os.WriteFile(path, []byte(c.content), 0o600))
		}
		if c.position != "" {
			position = []byte(c.position)
		}
		f := open(t, path)
		err := f.Restore(position, func([]byte) error { return errors.New("not accepted") })
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: the error is %v", want, err)
		}
		if _, err := f.Write([]byte("x")); err == nil {
			t.Errorf("%s: a write was taken", want)
		}
		must(t, f.Close())
		if got, err := os.ReadFile(path); string(got) != c.content || (err == nil) != (c.content != "") {
			t.Errorf("%s: the file holds %q: %v", want, got, err)
		}
	}
}

func TestAnUnusedFileLeavesNoFolders(t *testing.T) {
	folder := t.TempDir()
	must(t, open(t, filepath.Join(folder, "a", "b", "out")).Close())
	if left, err := os.ReadDir(folder); err != nil || len(left) > 0 {
		t.Errorf("left %v: %v", left, err)
	}
}

func TestASecondWriterIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	first := open(t, path)
	if _, err := Open(path); err == nil || !strings.Contains(err.Error(), path+" is in use") {
		t.Errorf("the error is %v", err)
	}
	must(t, first.Close())
	open(t, path)
}
