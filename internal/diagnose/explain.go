package diagnose

import (
	"errors"
	"fmt"

	"ferry/internal/abi"
	"ferry/internal/mapping"
	"ferry/internal/offload"
	"ferry/internal/settings"
)

// Explain turns an error of the runtime into a report.
func Explain(err error) Report {
	where := "a call"
	if construct, is := errors.AsType[*offload.ConstructError](err); is {
		where, err = fmt.Sprintf("the %v at %v", construct.Construct, construct.Site.Location()), construct.Err
	}
	if e, is := errors.AsType[*offload.NoDeviceError](err); is {
		return noDevice(e)
	}
	if e, is := errors.AsType[*offload.UnifiedMemoryError](err); is {
		return unifiedMemory(e)
	}
	if e, is := errors.AsType[*settings.Error](err); is {
		return Report{Kind: "setting", What: e.Error()}
	}
	if e, is := errors.AsType[*abi.VersionError](err); is {
		return Report{Kind: "unsupported", What: e.Error()}
	}
	kind := "device"
	if _, is := errors.AsType[*mapping.OverlapError](err); is {
		kind = "overlap"
	}
	if _, is := errors.AsType[*mapping.NotPresentError](err); is {
		kind = "not-present"
	}
	if errors.Is(err, errors.ErrUnsupported) {
		kind = "unsupported"
	}
	return Report{Kind: kind, What: where + " failed: " + err.Error()}
}
