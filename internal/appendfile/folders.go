package appendfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Folders lists the folders that [MakeFolders] created, deepest first.
type Folders []string

// MakeFolders is os.MkdirAll that remembers what was missing.
func MakeFolders(path string) (Folders, error) {
	var missing Folders
	for dir := filepath.Clean(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, dir)
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		missing.Undo()
		return nil, err
	}
	return missing, nil
}

// Undo removes those of the folders that are still empty.
func (folders Folders) Undo() {
	for _, dir := range folders {
		_ = os.Remove(dir)
	}
}

// Sync makes the folders survive a crash.
func (folders Folders) Sync() {
	for _, dir := range folders {
		SyncFolder(filepath.Dir(dir))
	}
}

// SyncFolder makes a folder's entries survive a crash, where that is possible: Windows and some
// network file systems cannot sync a folder.
func SyncFolder(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = dir.Sync()
		dir.Close()
	}
}
