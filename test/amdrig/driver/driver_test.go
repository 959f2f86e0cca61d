package driver

import (
	"testing"
	"time"
)

func TestGPUSeesOnlyLiveMemoryThatIsMappedToIt(t *testing.T) {
	var d Driver
	p, err := d.Allocate(1, pageSize, 0, false)
	if err != nil {
		t.Fatal(err)
	}
	address, gpu := uint64(uintptr(p)), d.view(1)
	if gpu.At(address, 1) != nil {
		t.Error("memory is reachable before it is mapped")
	}
	d.Map(address, 1<<1)
	if gpu.At(address, pageSize) == nil {
		t.Error("mapped memory is not reachable")
	}
	if gpu.At(address+pageSize-2, 4) != nil || gpu.At(address-1, 1) != nil || d.view(2).At(address, 1) != nil {
		t.Error("an access past an end, or from another GPU, is allowed")
	}
	d.Free(address)
	if gpu.At(address, 1) != nil {
		t.Error("freed memory is reachable")
	}
}

func TestLostWakeupLeavesTheWaiterAsleep(t *testing.T) {
	for _, share := range []float64{0, 1} {
		d := Driver{Options: Options{LoseWakeups: share}}
		event := d.CreateEvent(false, false)
		d.interrupt(event)
		if woken := d.Wait([]EventID{event}, time.Millisecond); woken != (share == 0) {
			t.Errorf("with a share of %v lost, woken = %v", share, woken)
		}
		if d.Wait([]EventID{event}, time.Millisecond) {
			t.Error("the event did not reset itself")
		}
	}
}

func TestMisspeltOptionIsRefused(t *testing.T) {
	if o, err := ParseOptions("gpus=2, delay=1ms,trace"); err != nil || o != (Options{GPUs: 2, Delay: time.Millisecond, Trace: true}) {
		t.Errorf("got %+v, %v", o, err)
	}
	if _, err := ParseOptions("loose-wakeups=1"); err == nil {
		t.Error("an unknown option was accepted")
	}
}
