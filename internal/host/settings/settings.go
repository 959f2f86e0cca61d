// Package settings reads the environment variables that steer the runtime.
package settings

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"ferry/internal/host/rank"
)

// Settings is the environment, parsed. A zero number means that the variable is not set.
type Settings struct {
	Devices       []string // kinds, in lower case
	PoolLimit     *uintptr // nil for a share of each device's memory
	PinnedLimit   uintptr
	ZeroCopy      bool
	Graphs        int
	RunAhead      bool
	EarlyStart    bool
	AwaitDebugger bool
	// An operation that outlasts Timeout ends the program. Without one, WarnAfter gets it a warning.
	Timeout, WarnAfter time.Duration

	Available                          *DeviceList // nil for all
	Teams, TeamThreads                 PerDevice
	Info, DeviceDebug                  uint32
	StackBytes, HeapBytes, SharedBytes uintptr
	AlwaysAttach                       bool

	Profile Profile
	JIT     JIT
	Record  Record
}

// Record says where to store launches for replay, if anywhere, and which.
type Record struct {
	Folder, Kernel string
	Launch         uint64
	Limit          uintptr
}

// JIT names the folder for compiled bitcode, and the clang that compiles it. Either may be empty, for the usual one.
type JIT struct {
	Cache, Clang string
}

// ReadJIT is the part of Read that the ferry command shares with the runtime.
func ReadJIT(getenv func(string) string) JIT {
	return JIT{Cache: strings.TrimSpace(getenv("FERRY_JIT_CACHE")), Clang: strings.TrimSpace(getenv("FERRY_JIT_CC"))}
}

// Profile says where to record a profile, if anywhere, and how much.
type Profile struct {
	Folder, Trace string
	Hash, TimeAll bool
}

const (
	defaultPinnedLimit = 128 << 20
	defaultRecordLimit = 16 << 30
	defaultGraphs      = 256
	defaultWarnAfter   = 5 * time.Minute
)

// Error is a variable whose value makes no sense.
type Error struct {
	Name, Value string
	Reason      error
}

func (e *Error) Error() string { return fmt.Sprintf("%s=%q: %v", e.Name, e.Value, e.Reason) }

// Fatal reports whether the program must stop. LLVM ignores bad values of its own variables and
// OpenMP's, so job scripts that have them keep running.
func (e *Error) Fatal() bool { return strings.HasPrefix(e.Name, "FERRY_") }

type variable struct {
	name  string
	parse func(string) error
}

// Read parses the variables that getenv gives. One with a bad value keeps its default.
func Read(getenv func(string) string) (Settings, []*Error) {
	s := Settings{PinnedLimit: defaultPinnedLimit, ZeroCopy: true, EarlyStart: willUseAGPU(getenv), Graphs: defaultGraphs, WarnAfter: defaultWarnAfter}
	s.Profile = Profile{Folder: getenv("FERRY_PROFILE"), Trace: strings.TrimSpace(getenv("LIBOMPTARGET_PROFILE")), Hash: true}
	s.Record = Record{Folder: getenv("FERRY_RECORD"), Kernel: strings.TrimSpace(getenv("FERRY_RECORD_KERNEL")), Launch: 1, Limit: defaultRecordLimit}
	s.JIT = ReadJIT(getenv)
	var failures []*Error
	for _, variable := range slices.Concat([]variable{
		{"FERRY_DEVICE", into(&s.Devices, parseList)},
		{"FERRY_POOL_LIMIT", into(&s.PoolLimit, optional(parseSize))},
		{"FERRY_PINNED_LIMIT", into(&s.PinnedLimit, parseSize)},
		{"FERRY_TIMEOUT", into(&s.Timeout, parseDuration)},
		{"FERRY_WARN_AFTER", into(&s.WarnAfter, parseDuration)},
		{"FERRY_PROFILE_HASH", into(&s.Profile.Hash, parseSwitch)},
		{"FERRY_PROFILE_TIME_ALL", into(&s.Profile.TimeAll, parseSwitch)},
		{"FERRY_RECORD_LAUNCH", into(&s.Record.Launch, parseOrdinal)},
		{"FERRY_RECORD_LIMIT", into(&s.Record.Limit, parseSize)},
		{"FERRY_ZERO_COPY", into(&s.ZeroCopy, parseSwitch)},
		{"FERRY_RUN_AHEAD", into(&s.RunAhead, parseSwitch)},
		{"FERRY_EARLY_START", into(&s.EarlyStart, parseSwitch)},
		{"FERRY_WAIT_FOR_DEBUGGER", into(&s.AwaitDebugger, parseSwitch)},
		{"FERRY_GRAPHS", into(&s.Graphs, parseGraphs)},
		{"OMP_AVAILABLE_DEVICES", into(&s.Available, parseDeviceList)},
		{"LIBOMPTARGET_INFO", into(&s.Info, parseMask)},
		{"LIBOMPTARGET_DEVICE_RTL_DEBUG", into(&s.DeviceDebug, parseMask)},
		{"LIBOMPTARGET_STACK_SIZE", into(&s.StackBytes, parseSize)},
		{"LIBOMPTARGET_HEAP_SIZE", into(&s.HeapBytes, parseSize)},
		{"LIBOMPTARGET_SHARED_MEMORY_SIZE", into(&s.SharedBytes, parseTeamSize)},
		{"LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS", into(&s.AlwaysAttach, parseSwitch)},
	}, s.Teams.variables("OMP_NUM_TEAMS"), s.TeamThreads.variables("OMP_TEAMS_THREAD_LIMIT")) {
		value := getenv(variable.name)
		if text := strings.TrimSpace(value); text != "" {
			if err := variable.parse(strings.ToLower(text)); err != nil {
				failures = append(failures, &Error{variable.name, value, err})
			}
		}
	}
	s.EarlyStart = s.EarlyStart && s.Available == nil // the list may leave the GPU out
	return s, failures
}

// willUseAGPU reports whether nothing says that the process may leave its only GPU unused. Among the ranks
// of a job, some may.
func willUseAGPU(getenv func(string) string) bool {
	is := func(name string, values ...string) bool {
		return slices.Contains(values, strings.ToLower(strings.TrimSpace(getenv(name))))
	}
	_, isRank, _ := rank.Global(getenv) // whoever needs the number reports a bad one
	_, isLocalRank, _ := rank.Local(getenv)
	ranks, _, _ := rank.Size(getenv)
	return (ranks == 1 || !isRank && !isLocalRank) && !is("OMP_TARGET_OFFLOAD", "disabled") && is("OMP_DEFAULT_DEVICE", "", "0") &&
		!is("ACC_DEVICE_TYPE", "host", "multicore")
}

func into[T any](field *T, parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		value, err := parse(text)
		if err == nil {
			*field = value
		}
		return err
	}
}

func optional[T any](parse func(string) (T, error)) func(string) (*T, error) {
	return func(text string) (*T, error) {
		value, err := parse(text)
		return &value, err
	}
}

func parseList(text string) ([]string, error) {
	return strings.Fields(strings.ReplaceAll(text, ",", " ")), nil
}

func parseCount(text string) (uint32, error) {
	count, err := strconv.ParseUint(text, 10, 31)
	if err != nil || count == 0 {
		return 0, errors.New("expected a whole number from 1 to 2147483647")
	}
	return uint32(count), nil
}

func parseOrdinal(text string) (uint64, error) {
	number, err := strconv.ParseUint(text, 10, 64)
	if err != nil || number == 0 {
		return 0, errors.New("expected a whole number from 1 on")
	}
	return number, nil
}

// parseGraphs reads a count. A switch means none, or the default.
func parseGraphs(text string) (int, error) {
	if count, err := strconv.ParseUint(text, 10, 31); err == nil {
		return int(count), nil
	}
	switch on, err := parseSwitch(text); {
	case err != nil:
		return 0, errors.New("expected a whole number such as 256, or off")
	case on:
		return defaultGraphs, nil
	}
	return 0, nil
}

func parseMask(text string) (uint32, error) {
	mask, err := strconv.ParseInt(text, 0, 33)
	if err != nil {
		return 0, errors.New("expected a number whose bits choose, such as 4, 0x1f or -1")
	}
	return uint32(mask), nil
}

func parseSwitch(text string) (bool, error) {
	switch text {
	case "1", "true", "on", "yes":
		return true, nil
	case "0", "false", "off", "no":
		return false, nil
	}
	return false, errors.New("expected true or false")
}

// parseDuration reads seconds, or numbers with units: 500ms, 2 min, 1h30m. Zero and off mean never.
func parseDuration(text string) (time.Duration, error) {
	if on, err := parseSwitch(text); err == nil && !on {
		return 0, nil
	}
	text = strings.NewReplacer(" ", "", "seconds", "s", "sec", "s", "minutes", "m", "min", "m", "hours", "h").Replace(text)
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 0 {
		return 0, errors.New("expected a time such as 30s, 2m or 500ms, or off")
	}
	return duration, nil
}

// parseSize reads bytes, or a number with a binary unit: 512k, 64M, 1.5 GiB.
func parseSize(text string) (uintptr, error) {
	number, scale := strings.TrimSuffix(strings.TrimSuffix(text, "b"), "i"), 1.0
	if last := len(number) - 1; last >= 0 {
		if unit := strings.IndexByte("kmgt", number[last]); unit >= 0 {
			number, scale = number[:last], math.Ldexp(1, 10*(unit+1))
		}
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if value *= scale; err != nil || !(value >= 0 && value < 1<<62) {
		return 0, errors.New("expected a size such as 4096, 64M or 2GiB")
	}
	return uintptr(value), nil
}

// parseTeamSize reads the size of one team's memory, which a launch has 32 bits for.
func parseTeamSize(text string) (uintptr, error) {
	size, err := parseSize(text)
	if err != nil || size > math.MaxUint32 {
		return 0, errors.New("expected a size under 4GiB, such as 4096 or 48k")
	}
	return size, nil
}
