package runner

import (
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// Supervise runs argv as a child with this process's streams, passes on the signals that ask a
// program to stop or to save its work, and returns how it ended. Its error is a *StartError.
func Supervise(argv, env []string) (*os.ProcessState, error) {
	path, err := Find(argv[0])
	if err != nil {
		return nil, err
	}
	signals := make(chan os.Signal, 8)
	for _, s := range []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2} {
		if !signal.Ignored(s) { // under nohup the child must ignore it too
			signal.Notify(signals, s)
		}
	}
	defer close(signals)
	defer signal.Stop(signals)

	// The child is killed if the thread that started it ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	child := &exec.Cmd{
		Path: path, Args: argv, Env: env, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		SysProcAttr: &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL},
	}
	if err := child.Start(); err != nil {
		return nil, &StartError{argv[0], err}
	}
	go func() {
		for s := range signals {
			if fromKeyboard := (s == syscall.SIGINT || s == syscall.SIGQUIT) && inForeground(); !fromKeyboard {
				_ = child.Process.Signal(s) // it may have just ended
			}
		}
	}()
	if err := child.Wait(); child.ProcessState == nil {
		return nil, &StartError{argv[0], err}
	}
	return child.ProcessState, nil
}

// inForeground reports whether the terminal sends its signals to this process's whole group.
func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	group, err := unix.IoctlGetUint32(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && int(group) == syscall.Getpgrp()
}

// ShellStatus returns the status that a shell gives for a process that ended so.
func ShellStatus(state *os.ProcessState) int {
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
