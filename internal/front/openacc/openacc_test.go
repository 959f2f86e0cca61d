package openacc

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"

	"ferry/internal/core/addr"
	"ferry/internal/core/offload"
	"ferry/internal/device"
	"ferry/internal/device/image"
	"ferry/internal/host/settings"
	"ferry/test/testdevice"
)

// rig is a process with no GPU and three devices, none of which does its work before it is polled.
type rig struct {
	*Thread
	warnings []error
}

func (*rig) Policy() (disabled, mandatory bool) { return false, true }
func (r *rig) Warn(err error)                   { r.warnings = append(r.warnings, err) }
func (*rig) Loaded()                            {}
func (*rig) Aside() func(func() error) error    { panic("the test device is never started early") }
func (*rig) Opening()                           {}

func newRig(t *testing.T, env map[string]string) *rig {
	r := &rig{}
	var cpus []device.Device
	for range 3 {
		backEnd := testdevice.New(testdevice.Options{})
		cpus = append(cpus, backEnd)
		t.Cleanup(func() { ok(t, backEnd.Misuse()) })
	}
	core := offload.New(settings.Settings{}, []device.Kind{
		{Name: "cuda", Target: image.NVIDIA, Find: func() ([]device.Device, error) { return nil, nil }},
		{Name: "cpu", Target: image.X86, Find: func() ([]device.Device, error) { return cpus, nil }},
	}, r)
	r.Thread = New(core, func(name string) string { return env[name] }, func() int { return 0 }, r.Warn).NewThread(core.NewThread())
	return r
}

func (r *rig) anotherThread() *Thread { return r.runtime.NewThread(r.runtime.offload.NewThread()) }

func ok(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// variable returns host data that stays in place while the runtime knows it only by its address.
func variable[T any](t *testing.T, value T) (*T, addr.Host) {
	t.Cleanup(func() { runtime.KeepAlive(&value) })
	return &value, addr.Of(&value)
}

func TestSettingsChooseTheFirstDevice(t *testing.T) {
	for _, c := range []struct {
		kind, number string
		want         DeviceType
		wantNumber   int
		complaint    string
	}{
		{"", "", CPU, 0, ""},
		{" ACC_DEVICE_Host ", "", Host, 0, ""},
		{"multicore", " 2", CPU, 2, ""},
		{"not_host", "1", CPU, 1, ""},
		{"abacus", "", 0, 0, `ACC_DEVICE_TYPE="abacus": expected nvidia`},
		{"nvidia", "", 0, 0, "no device of that type"},
		{"", "3", 0, 0, `ACC_DEVICE_NUM="3": expected a number from 0 to 2`},
		{"", "-1", 0, 0, `ACC_DEVICE_NUM="-1"`},
	} {
		r := newRig(t, map[string]string{"ACC_DEVICE_TYPE": c.kind, "ACC_DEVICE_NUM": c.number})
		got, err := r.DeviceType()
		if c.complaint != "" {
			if err == nil || !strings.Contains(err.Error(), c.complaint) {
				t.Errorf("%+v: got %v", c, err)
			}
		} else if number, _ := r.DeviceNumber(Current); err != nil || got != c.want || number != c.wantNumber {
			t.Errorf("%+v: got %v %d, %v", c, got, number, err)
		}
	}
}

func TestEachTypeRemembersItsLastDevice(t *testing.T) {
	r := newRig(t, nil)
	ok(t, r.SetDevice(2, CPU), r.SetDevice(-1, Host), r.SetDevice(-1, CPU))
	if number := must(r.DeviceNumber(Current)); number != 2 {
		t.Errorf("it came back to device %d", number)
	}
}

func TestOnlyTheFirstThreadChoosesForOthers(t *testing.T) {
	r := newRig(t, nil)
	second, third := r.anotherThread(), r.anotherThread()
	ok(t, r.SetDevice(1, CPU), second.SetDevice(2, CPU))
	var got []int
	for _, thread := range []*Thread{r.Thread, second, third} {
		got = append(got, must(thread.DeviceNumber(Current)))
	}
	if !slices.Equal(got, []int{1, 2, 1}) {
		t.Errorf("the threads are on devices %v", got)
	}
}

func TestAskingForAMissingTypeKeepsTheDeviceAndWarnsOnce(t *testing.T) {
	r := newRig(t, nil)
	ok(t, r.SetDevice(1, CPU), r.SetDevice(0, Radeon), r.SetDevice(0, Radeon))
	if number := must(r.DeviceNumber(Current)); number != 1 || len(r.warnings) != 1 {
		t.Errorf("it is on device %d, after the warnings %v", number, r.warnings)
	}
}

func TestOnlyTheLastExitCopiesBackUnlessItFinalizes(t *testing.T) {
	for flags, wantExits := range map[Flags]int{0: 3, Finalize: 1} {
		r := newRig(t, nil)
		value, address := variable(t, int64(7))
		for range 3 {
			ok(t, r.Apply(CopyIn, 0, address, 8, Sync))
		}
		exits := 0
		for *value = 0; *value != 7 && exits < 5; exits++ {
			ok(t, r.Apply(CopyOut, flags, address, 8, Sync))
		}
		if exits != wantExits || must(r.DeviceAddress(address)) != 0 {
			t.Errorf("with flags %d it came back after %d exits", flags, exits)
		}
	}
}

func TestExitDataDoesNotEndTheMappingOfADataRegion(t *testing.T) {
	r := newRig(t, nil)
	_, address := variable(t, int64(7))
	_, items := variable(t, Item{Action: Copy, Address: address, Size: 8})
	directive := &Directive{Kind: Data, Enabled: 1, Async: Sync, Items: items, ItemCount: 1}
	region := must(r.Begin(directive))
	ok(t, r.Apply(Delete, Finalize, address, 8, Sync))
	inside := must(r.DeviceAddress(address))
	ok(t, r.End(directive, region))
	if after := must(r.DeviceAddress(address)); inside == 0 || after != 0 {
		t.Errorf("it is at %v inside the region, and at %v after it", inside, after)
	}
}

func TestUpdateOfAbsentDataFailsUnlessIfPresent(t *testing.T) {
	r := newRig(t, nil)
	_, address := variable(t, int64(7))
	ok(t, r.Apply(UpdateSelf, IfPresent, address, 8, Sync))
	if r.Apply(UpdateSelf, 0, address, 8, Sync) == nil {
		t.Error("the update passed")
	}
}

func TestUpdateOfASubmatrixMovesOnlyItsElements(t *testing.T) {
	r := newRig(t, nil)
	matrix, address := variable(t, [3][4]byte{{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}})
	ok(t, r.Apply(CopyIn, 0, address, 12, Sync))
	clear(matrix[:])
	_, ranges := variable(t, [2]Range{{Lower: 1, Length: 2, ElementSize: 4}, {Lower: 1, Length: 2, ElementSize: 1}})
	ok(t, r.move(Update, 0, 0, []Item{{Action: UpdateSelf, Address: address, Ranges: ranges, Rank: 2}}, Sync, NoWaits))
	if *matrix != [3][4]byte{{}, {0, 6, 7, 0}, {0, 10, 11, 0}} {
		t.Errorf("the host has %v", *matrix)
	}
}

func TestZeroClearsOnlyWhatItCreates(t *testing.T) {
	r := newRig(t, nil)
	values, present := variable(t, [2]int64{7, 8})
	absent := present + 8
	ok(t, r.Apply(CopyIn, 0, present, 8, Sync))
	items := []Item{{Action: Create, Flags: Zero, Address: present, Size: 8}, {Action: Create, Flags: Zero, Address: absent, Size: 8}}
	ok(t, r.move(Enter, 0, 0, items, Sync, NoWaits))
	ok(t, r.Apply(UpdateSelf, 0, present, 8, Sync), r.Apply(UpdateSelf, 0, absent, 8, Sync))
	if *values != [2]int64{7, 0} {
		t.Errorf("the device had %v", *values)
	}
}

func TestAQueueThatWaitsForAnotherEndsAfterIt(t *testing.T) {
	r := newRig(t, nil)
	value, address := variable(t, int64(7))
	ok(t, r.Apply(CopyIn, 0, address, 8, Sync))
	*value = 0
	ok(t, r.Apply(UpdateSelf, 0, address, 8, 1), r.Wait(Waits{Queues: []Async{1}, Device: -1}, 2))
	ok(t, r.anotherThread().Wait(Waits{Queues: []Async{3}, Device: -1}, Sync))
	if *value != 0 {
		t.Fatal("the update was waited for with an empty queue")
	}
	if ok(t, r.anotherThread().Wait(Waits{Queues: []Async{2}, Device: -1}, Sync)); *value != 7 {
		t.Error("queue 2 ended before queue 1")
	}
}

func TestAsyncWithNoValueIsTheThreadsDefaultQueue(t *testing.T) {
	r := newRig(t, nil)
	ok(t, r.SetDefaultAsync(5))
	if own, other := must(r.queue(NoValue)), must(r.anotherThread().queue(NoValue)); own != 5 || other != must(r.queue(InitialQueue)) {
		t.Errorf("the default queues are %d and %d", own, other)
	}
	if r.SetDefaultAsync(-4) == nil {
		t.Error("-4 was taken for a queue")
	}
}
