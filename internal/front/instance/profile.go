package instance

// #include <stdint.h>
// uintptr_t finish_profile_at_exit(void);
import "C"

import (
	"fmt"
	"os"
	"path/filepath"

	"ferry/internal/core/addr"
	"ferry/internal/host/installation"
	"ferry/internal/host/loader"
	"ferry/internal/host/process"
	"ferry/internal/host/settings"
	"ferry/internal/tools/diagnose"
	"ferry/internal/tools/profile/recorder"
)

var (
	recording     *recorder.Recording // nil without a profile
	finishProfile func()
)

func startProfile(chosen settings.Profile) {
	recording = recorder.Start(chosen, process.Getenv, func(err error) {
		fmt.Fprint(os.Stderr, diagnose.Report{Kind: "profile", What: err.Error()}.Text("warning"))
	})
	if recording == nil || recording.Finish == nil {
		return
	}
	inCore := addr.Host(C.finish_profile_at_exit())
	finishProfile = func() {
		library, _ := loader.ObjectAt(inCore) // this library is loaded
		recording.Finish(installation.Tree(filepath.Join(filepath.Dir(library.Path), "..")))
	}
}

//export ferryFinishProfile
func ferryFinishProfile() {
	defer Guard()
	finishProfile()
}
