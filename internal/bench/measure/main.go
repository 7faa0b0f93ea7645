//go:build linux

// Measure runs a program and writes what it used to a file, as JSON.
//
// Linux starts a child's peak memory at its parent's, so the benchmark, which holds servers and
// logs, cannot start contenders itself. This process takes about 3 MB.
//
//	measure FILE PROGRAM [ARG...]
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: measure FILE PROGRAM [ARG...]")
	}
	if err := run(os.Args[1], os.Args[2], os.Args[3:]); err != nil {
		log.Fatal(err)
	}
}

func run(file, program string, args []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	began := time.Now()
	err := cmd.Run()
	wall, state := time.Since(began), cmd.ProcessState
	if state == nil {
		return err
	}
	return os.WriteFile(file, fmt.Appendf(nil, `{"Began":%q,"Wall":%d,"CPU":%d,"Peak":%d,"Status":%d}`,
		began.Format(time.RFC3339Nano), wall, state.UserTime()+state.SystemTime(),
		state.SysUsage().(*syscall.Rusage).Maxrss<<10, state.ExitCode()), 0o600)
}
