//go:build !unix

package browser

import (
	"errors"
	"os/exec"
)

// tieToProcess leaves it to Chromium, which exits when its debugging pipe closes.
func tieToProcess(*exec.Cmd) {}

func hireJanitor(string) (dismiss func(), err error) { return func() {}, errors.ErrUnsupported }
