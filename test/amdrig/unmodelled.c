// The rest of what the runtime links against. This file leaves hsakmt.h out, since it ignores arguments.
enum { SUCCESS = 0, NOT_SUPPORTED = 11 };

#define ANSWER(name, status)                                                   \
  int hsaKmt##name(void) { return status; }

// Settings with no effect on an emulator.
ANSWER(CloseKFD, SUCCESS)
ANSWER(GetNodeCacheProperties, SUCCESS)
ANSWER(GetTileConfig, SUCCESS)
ANSWER(ReleaseSystemProperties, SUCCESS)
ANSWER(RuntimeDisable, SUCCESS)
ANSWER(RuntimeEnable, SUCCESS)
ANSWER(SetMemoryPolicy, SUCCESS)
ANSWER(SetQueueCUMask, SUCCESS)
ANSWER(SetTrapHandler, SUCCESS)
ANSWER(UpdateQueue, SUCCESS)

// Features that the rig lacks.
ANSWER(AllocQueueGWS, NOT_SUPPORTED)
ANSWER(RegisterGraphicsHandleToNodes, NOT_SUPPORTED)
ANSWER(RegisterSharedHandle, NOT_SUPPORTED)
ANSWER(RegisterSharedHandleToNodes, NOT_SUPPORTED)
ANSWER(SVMGetAttr, NOT_SUPPORTED)
ANSWER(SVMSetAttr, NOT_SUPPORTED)
ANSWER(SetMemoryUserData, NOT_SUPPORTED)
ANSWER(SetXNACKMode, NOT_SUPPORTED)
ANSWER(ShareMemory, NOT_SUPPORTED)
