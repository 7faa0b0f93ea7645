//go:build !linux

package sinks

import (
	"errors"
	"os"
	"path"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/trawl/trawl/internal/appendfile"
)

// syncFiles syncs several files at a time, so that the file system can join their flushes, and
// then each of their folders once.
func syncFiles(root *os.Root, names []string) error {
	var group errgroup.Group
	group.SetLimit(16)
	folders := map[string]bool{}
	for _, name := range names {
		for dir := path.Dir(name); !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
		group.Go(func() error {
			file, err := root.OpenFile(name, os.O_WRONLY, 0)
			if err != nil {
				return err
			}
			return errors.Join(file.Sync(), file.Close())
		})
	}
	err := group.Wait()
	for dir := range folders {
		appendfile.SyncFolder(filepath.Join(root.Name(), dir))
	}
	return err
}
