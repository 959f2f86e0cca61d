package entry

import "C"

import (
	"encoding/json"
	"os"

	"ferry/internal/core/addr"
	"ferry/internal/front/instance"
	"ferry/internal/front/llvm"
	"ferry/internal/tools/recording"
	"ferry/internal/tools/recording/replay"
)

// ferry___ferry_replay takes recording.Options as JSON, and returns the exit status.
//
//export ferry___ferry_replay
func ferry___ferry_replay(text uintptr) int32 {
	defer instance.Guard()
	var options recording.Options
	instance.Check(json.Unmarshal([]byte(addr.Host(text).Text()), &options))
	return instance.Truth(!instance.Must(replay.Run(self(), llvm.ConventionOf, options, os.Stdout)))
}
