//go:build !(linux || darwin || dragonfly || freebsd || netbsd || openbsd || windows)

package appendfile

import "os"

// lock always succeeds on a system without flock.
func lock(*os.File) bool { return true }
