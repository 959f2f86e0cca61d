package driver

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"time"
)

// Options describe the machine and what goes wrong on it. The counts start at 1; 0 means never.
type Options struct {
	GPUs         int
	XNACK        bool
	Trace        bool          // print each kernel and each injected event
	LoseWakeups  float64       // the share of the GPU's interrupts that never arrive
	Delay        time.Duration // the longest random pause before a packet or a copy
	FailCopy     int64         // this DMA copy moves nothing and makes its signal negative
	FaultKernel  int64         // this kernel of the program's ends in a memory fault
	RejectKernel int64         // this one puts its queue in error
	StallKernel  int64         // this one never ends
	TeardownRace bool          // see Driver.Wait
}

// ParseOptions reads a list such as "gpus=2,delay=1ms,trace".
func ParseOptions(list string) (Options, error) {
	var o Options
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.IntVar(&o.GPUs, "gpus", 1, "")
	flags.BoolVar(&o.XNACK, "xnack", false, "")
	flags.BoolVar(&o.Trace, "trace", false, "")
	flags.Float64Var(&o.LoseWakeups, "lose-wakeups", 0, "")
	flags.DurationVar(&o.Delay, "delay", 0, "")
	flags.Int64Var(&o.FailCopy, "fail-copy", 0, "")
	flags.Int64Var(&o.FaultKernel, "fault-kernel", 0, "")
	flags.Int64Var(&o.RejectKernel, "reject-kernel", 0, "")
	flags.Int64Var(&o.StallKernel, "stall-kernel", 0, "")
	flags.BoolVar(&o.TeardownRace, "teardown-race", false, "")
	for option := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		if err := flags.Parse([]string{"-" + option}); err != nil {
			return o, fmt.Errorf("option %q: %w", option, err)
		}
	}
	if o.GPUs < 0 || o.GPUs > MaxGPUs {
		return o, fmt.Errorf("gpus must be between 0 and %d", MaxGPUs)
	}
	return o, nil
}

func (o *Options) trace(format string, args ...any) {
	if o.Trace {
		fmt.Fprintf(os.Stderr, "amdrig: "+format+"\n", args...)
	}
}

func (o *Options) dawdle() {
	if o.Delay > 0 {
		time.Sleep(rand.N(o.Delay))
	}
}
