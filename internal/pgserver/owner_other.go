//go:build !unix

package pgserver

import (
	"errors"
	"syscall"
)

// giveAway fails, since the server could not be stopped by a signal.
func giveAway(string) (*syscall.SysProcAttr, error) { return nil, errors.ErrUnsupported }
