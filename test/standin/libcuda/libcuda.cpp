// A stand-in for NVIDIA's driver; see ../README.md. Each function is defined against the real cuda.h.
#include "allocations.h"
#include "devices.h"
#include "launch.h"
#include "modules.h"
#include "streams.h"
#ifndef OLD_DRIVER
#include "gates.h"
#include "graphs.h"
#endif
