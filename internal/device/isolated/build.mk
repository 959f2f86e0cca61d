# The isolated device's worker. It starts kernels with the cpu device's own code, and holds the
# routines that the checker's instrumented images call.

WORKER_SOURCES := $(wildcard internal/device/isolated/worker/*.c internal/tools/check/worker/*.[cS])
WORKER_SOURCES += internal/device/cpu/kernel.c internal/host/libomp/libomp.c
WORKER_HEADERS := $(wildcard internal/device/isolated/*.h internal/device/isolated/worker/*.h internal/device/cpu/*.h internal/host/libomp/*.h)
WORKER_HEADERS += $(wildcard internal/tools/check/*.h internal/tools/check/worker/*.h)

.PHONY: worker
worker: build/lib/ferry-worker

build/lib/ferry-worker: $(WORKER_SOURCES) $(WORKER_HEADERS) internal/device/isolated/worker/exports.list
	@mkdir -p build/lib
	$(CC) -O2 -Wall -fno-strict-aliasing -mno-red-zone -fPIE -pie -pthread -o $@ $(WORKER_SOURCES) -ldl -lrt \
	  -Wl,--dynamic-list=internal/device/isolated/worker/exports.list
