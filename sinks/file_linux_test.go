package sinks_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/trawl/trawl/crawler"
)

func TestAFullDiskNamesTheFile(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"full.jsonl", "full.csv.gz"} {
		must(t, os.Symlink("/dev/full", name))
		sink := openFile(t, name)
		must(t, sink.Restore(t.Context(), crawler.Checkpoint{}))
		wantError(t, sink.Write(t.Context(), withItems()), name, syscall.ENOSPC.Error())
	}
}

func TestEachRunGivesAFIFOAWholeDocument(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.json")
	must(t, syscall.Mkfifo(path, 0o600))
	var at crawler.Checkpoint
	for range 2 {
		reader, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		must(t, err)
		sink := openFile(t, path)
		must(t, errors.Join(sink.Restore(t.Context(), at), sink.Write(t.Context(), withItems())))
		at.Position, err = sink.Prepare(t.Context())
		must(t, errors.Join(err, sink.Close()))
		got, err := io.ReadAll(reader)
		must(t, errors.Join(err, reader.Close()))
		if want := "[\n{\"url\":\"https://a.test/\",\"depth\":0}\n]\n"; string(got) != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnInheritedDescriptorIsNotTruncated(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	defer log.Close()
	log.WriteString("earlier\n")
	commitOnce(t, openFile(t, fmt.Sprint("/dev/fd/", log.Fd())))
	if got, _ := os.ReadFile(log.Name()); !strings.HasPrefix(string(got), "earlier\n{") {
		t.Errorf("got %q", got)
	}
}
