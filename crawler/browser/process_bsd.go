//go:build unix && !linux

package browser

import "syscall"

// dieWithParent has no signal to ask for here. Chromium exits when its debugging pipe closes.
func dieWithParent(*syscall.SysProcAttr) {}
