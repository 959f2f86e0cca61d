package process

import (
	"errors"
	"os"
	"os/exec"
	"reflect"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

var attachments atomic.Int32

func init() {
	runtime.LockOSThread() // no test gets the first thread, which cannot end
	OnAttach = func(uintptr) { attachments.Add(1) }
}

// thread is a thread of the process, asleep.
type thread struct {
	id     int
	number uintptr
	end    func()
}

func startThread(t *testing.T, attach bool) (started thread) {
	ready, release := make(chan struct{}), make(chan struct{})
	go func() {
		runtime.LockOSThread() // and so it ends with this function
		if started.id = syscall.Gettid(); attach {
			started.number, _ = Current()
			Current()
		}
		close(ready)
		<-release
	}()
	<-ready
	id := started.id
	started.end = sync.OnceFunc(func() {
		close(release)
		eventually(t, "the thread ends", func() bool { return syscall.Tgkill(os.Getpid(), id, 0) != nil })
	})
	t.Cleanup(started.end)
	return started
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(time.Millisecond) {
		if time.Since(start) > 20*time.Second {
			t.Fatal("it never happens that " + what)
		}
	}
}

func TestEachLiveThreadHasItsOwnNumberAndIsAnnouncedOnce(t *testing.T) {
	before := attachments.Load()
	first, second := startThread(t, true), startThread(t, true)
	if announced := attachments.Load() - before; first.number == 0 || first.number == second.number || announced != 2 {
		t.Errorf("threads %d and %d were announced %d times", first.number, second.number, announced)
	}
	first.end()
	if third := startThread(t, true); third.number != first.number {
		t.Errorf("a new thread is %d, though %d has ended", third.number, first.number)
	}
}

func TestEachAttachedThreadHasAProcessorOfItsOwn(t *testing.T) {
	const threads = 2 * spareProcessors
	for range threads {
		startThread(t, true)
	}
	if processors := runtime.GOMAXPROCS(0); processors < threads+spareProcessors {
		t.Errorf("%d threads have %d processors", threads, processors)
	}
}

func isAtWork(id int) bool { return OthersAreAtWork(func(thread int) bool { return thread != id }) }

func TestASleepingThreadIsAtWorkOnlyIfItHasCalledTheRuntime(t *testing.T) {
	attached, stranger := startThread(t, true), startThread(t, false)
	eventually(t, "both sleep", func() bool { return !isRunning(strconv.Itoa(attached.id)) && !isAtWork(stranger.id) })
	if !isAtWork(attached.id) {
		t.Error("the attached thread is not at work")
	}
}

func TestARunningThreadIsAtWorkButNotToItself(t *testing.T) {
	var stop atomic.Bool
	defer stop.Store(true)
	id := make(chan int)
	go func() {
		runtime.LockOSThread()
		if isAtWork(syscall.Gettid()) {
			t.Error("a thread counts itself")
		}
		for id <- syscall.Gettid(); !stop.Load(); {
		}
	}()
	running := <-id
	eventually(t, "it is seen to run", func() bool { return isAtWork(running) })
}

func TestGoCodeIsAllOfGosFunctionsAndNoMore(t *testing.T) {
	begin, end := goCode()
	for _, function := range []any{runtime.GC, Getenv, TestGoCodeIsAllOfGosFunctionsAndNoMore} {
		if at := reflect.ValueOf(function).Pointer(); at < begin || at >= end {
			t.Errorf("%s is outside", runtime.FuncForPC(at).Name())
		}
	}
	if runtime.FuncForPC(begin) == nil || runtime.FuncForPC(end-1) == nil || runtime.FuncForPC(begin-1) != nil || runtime.FuncForPC(end) != nil {
		t.Errorf("%#x to %#x is not its extent", begin, end)
	}
}

func TestAFlushThatHangsDoesNotHoldUpTheNext(t *testing.T) {
	t.Parallel()
	release, flushed := make(chan struct{}), false
	defer close(release)
	if patiently(func() { <-release }, func() { flushed = true }); !flushed {
		t.Error("the second flush was not waited for")
	}
}

func TestAFailureIsReportedOnceAndEndsTheProcessWithStatus1(t *testing.T) {
	t.Parallel()
	report := func() { _, _ = os.Stdout.WriteString("report\n") }
	cases := map[string]func(){
		"threads fail together": func() {
			slowly := func() { report(); time.Sleep(100 * time.Millisecond) }
			go Fail(slowly)
			go Abort(slowly)
			Fail(slowly)
		},
		"the report panics": func() { Fail(func() { report(); panic("in the report") }) },
	}
	const setting = "FERRY_TEST_FAILURE"
	if fail := cases[os.Getenv(setting)]; fail != nil {
		fail()
	}
	for name := range cases {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=30s")
		child.Env = append(os.Environ(), setting+"="+name)
		output, err := child.CombinedOutput()
		if exit, failed := errors.AsType[*exec.ExitError](err); !failed || exit.ExitCode() != 1 || string(output) != "report\n" {
			t.Errorf("%s: %v, after %q", name, err, output)
		}
	}
}
