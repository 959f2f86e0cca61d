package rescue

import (
	"testing"

	"golang.org/x/sys/unix"
)

func TestPanicsAndFaultsOnAGoroutineAreHandedOver(t *testing.T) {
	page, err := unix.Mmap(-1, 0, 4096, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		t.Fatal(err)
	}
	causes := make(chan any)
	OnPanic = func(cause any) { causes <- cause }
	Go(func() { panic("broken") })
	if cause := <-causes; cause != "broken" {
		t.Errorf("got %v", cause)
	}
	Go(func() { page[0] = 1 })
	if _, is := (<-causes).(interface{ Addr() uintptr }); !is {
		t.Error("a fault must come with its address")
	}
}
