package entry

// #include <stdint.h>
// uintptr_t clock_that_catches_up(void);
import "C"

import (
	"errors"

	"ferry/internal/core/addr"
	"ferry/internal/front/instance"
	"ferry/internal/host/loader"
)

// adoptClock makes omp_get_wtime wait for whatever was left running, in every object that is loaded by now.
func adoptClock() (err error) {
	clock := addr.Host(C.clock_that_catches_up())
	for _, object := range loader.All() {
		err = errors.Join(err, object.Rebind(map[string]addr.Host{"omp_get_wtime": clock, "omp_get_wtime_": clock}))
	}
	return err
}

//export ferryCatchUp
func ferryCatchUp() {
	defer instance.Guard()
	instance.Check(instance.Core.CatchUp())
}
