#pragma once
#include "../../../device/isolated/worker/worker.h"

#define shadow_of(address) ((volatile uint8_t *)((address) + DEVICE_SPAN))
#define has_shadow(address, size) ((size) <= DEVICE_SPAN && (address) - (uintptr_t)control <= DEVICE_SPAN - (size))
#define is_workers_own(address) ((address) - (uintptr_t)control >= ZONE_WORKER)

// record tells the checker that an instruction met bytes with that shadow, from first to last.
void record(uint8_t shadow, bool writes, uintptr_t first, uintptr_t last, uintptr_t return_address);
