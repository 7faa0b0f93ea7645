package disk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/trawl/trawl/internal/store"
)

// The first thing in a folder is an empty file whose name gives the format. No crash can leave
// it half written, and it is also what is locked.
const (
	markerPrefix  = "trawl-format-"
	formatVersion = "1"
	databaseName  = "db"

	privateFolder = 0o700
	privateFile   = 0o600
)

var errNoCrawl = fmt.Errorf("no crawl is kept there: %w", fs.ErrNotExist)

// claimFolder checks that dir is ours and locks it: for itself to write, or among readers.
func claimFolder(dir string, access store.Access) (io.Closer, error) {
	marked, err := inspect(dir, access)
	if err != nil {
		return nil, err
	}
	marker := filepath.Join(dir, markerPrefix+formatVersion)
	if access == store.ReadOnly {
		if !marked {
			return nil, errNoCrawl
		}
		lock := flock.New(marker, flock.SetFlag(os.O_RDONLY))
		if ok, err := lock.TryRLock(); !ok {
			return nil, lockError(err, "by a running crawl: wait for that to end, or stop it")
		}
		return lock, nil
	}

	// Only the folder itself is private, not the parents that are made for it.
	if err := os.MkdirAll(filepath.Dir(filepath.Clean(dir)), fs.ModePerm); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, privateFolder); err != nil {
		return nil, err
	}
	lock := flock.New(marker, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(privateFile))
	if ok, err := lock.TryLock(); !ok {
		return nil, lockError(err, "by another crawl or a report: wait for that to end, stop it, or choose another folder")
	}
	if err := makePrivate(dir); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

func lockError(err error, advice string) error {
	if err != nil {
		return err
	}
	return fmt.Errorf("%w %s", ErrInUse, advice)
}

// inspect reports whether dir holds a state. It fails if dir holds something else.
func inspect(dir string, access store.Access) (marked bool, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	foreign := ""
	for _, entry := range entries {
		switch version, isMarker := strings.CutPrefix(entry.Name(), markerPrefix); {
		case isMarker && version == formatVersion:
			marked = true
		case isMarker:
			return false, fmt.Errorf("its format is version %q, and this trawl reads version %s: use a newer trawl", version, formatVersion)
		case entry.Name() != "lost+found" && entry.Name() != ".DS_Store": // the system puts these in empty folders
			foreign = entry.Name()
		}
	}
	if !marked && foreign != "" {
		advice := "choose a new or empty folder"
		if access == store.ReadOnly {
			advice = "name the folder that the crawl was kept in"
		}
		return false, fmt.Errorf("it is not a trawl state and is not empty (it holds %q): %s", foreign, advice)
	}
	return marked, nil
}

func makePrivate(dir string) error {
	database := filepath.Join(dir, databaseName)
	if err := os.MkdirAll(database, privateFolder); err != nil {
		return err
	}
	for _, folder := range []string{dir, database} {
		// A mounted volume may belong to someone else, or have no modes. Each file is private too.
		if err := os.Chmod(folder, privateFolder); err != nil && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return nil
}
