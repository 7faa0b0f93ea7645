package sinks

import (
	"os"

	"golang.org/x/sys/unix"
)

// syncFiles syncs the whole file system in one call, which costs less than a sync for each file
// and folder.
func syncFiles(root *os.Root, _ []string) error {
	dir, err := root.Open(".")
	if err != nil {
		return err
	}
	defer dir.Close()
	return os.NewSyscallError("syncfs", unix.Syncfs(int(dir.Fd())))
}
