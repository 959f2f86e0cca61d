# make build       build/bin/ferry and build/lib
# make demo        install what is missing, build, and solve a heat equation on the best device
# make test        install what the tests need, then run them
# make bench       Ferry beside LLVM 19's runtime, on an NVIDIA GPU if there is one
# make lint        go vet and golangci-lint on every Go module
# make gpu-bundle  the GPU tests and the benchmark, for a machine with no Go or clang
# make install     a relocatable tree in PREFIX
# make dist        that tree as a tarball and a .deb, in build/dist
# SETUP=true makes any of them install nothing.

RELEASE := 0.1.0
COMMIT := $(shell git describe --always --dirty --abbrev=12 --exclude='*' 2>/dev/null || echo unknown)
PREFIX ?= /opt/ferry
DIST ?= build/dist
SETUP ?= scripts/setup
FERRY_TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/ferry/tools
MODULES = $(dir $(shell find . -name go.mod -not -path './build/*'))

.DEFAULT_GOAL := build
.PHONY: build command lib demo test test-cgocheck test-race lint install dist gpu-bundle clean

include cmd/libferry/build.mk
include cmd/ferry-replay/build.mk
include internal/compiler/translator/build.mk
include test/amdrig/build.mk
include devicelib/build.mk
include internal/device/isolated/build.mk
include packaging/build.mk
include bench/build.mk

build: command lib worker replayer openacc devicelib package-files notices
	@for llvm in $(FRONT_VERSIONS); do ln -sf libomptarget.so.$$llvm.1 build/lib/libferry-front.so.$$llvm; done

command:
	@mkdir -p build/lib build/include
	go build -buildvcs=false -trimpath -ldflags '-X main.release=$(RELEASE) -X main.commit=$(COMMIT)' -o build/bin/ferry ./cmd/ferry
	@for name in cc c++ fortran; do ln -sf ferry build/bin/ferry-$$name; done

demo:
	$(SETUP) demo $(if $(wildcard /dev/nvidiactl),cuda)
	$(MAKE) build
	CUDA_PATH="$(or $(CUDA_PATH),$(FERRY_TOOLS)/cuda)" build/bin/ferry cc -O2 -g examples/heat/heat.c -lm -o build/heat
	OMP_TARGET_OFFLOAD=mandatory build/heat

test:
	$(SETUP) test
	$(MAKE) build
	go test -race ./bench/... ./cmd/... ./internal/...
	go test -count=1 $$(go list ./test/... | grep -v '/test/amd$$')
	$(MAKE) test-cgocheck test-race test-amd

# The programs again, on a library that checks every pointer that Go hands to C.
test-cgocheck: build
	rm -rf build/cgocheck && mkdir build/cgocheck && cp -R build/bin build/lib build/cgocheck
	GOEXPERIMENT=cgocheck2 $(MAKE) core LIB_DIR=build/cgocheck/lib
	FERRY_TEST_BUILD="$(CURDIR)/build/cgocheck" go test -count=1 ./test -run TestPrograms

# The concurrent programs again, on a library with Go's race detector. A race ends the program.
# The detector can watch only low addresses, so the library asks to be loaded at one.
test-race: build
	rm -rf build/race && mkdir build/race && cp -R build/bin build/lib build/include build/race
	$(MAKE) core LIB_DIR=build/race/lib CORE_FLAGS=-race CORE_LDFLAGS=-extldflags=-Wl,-Ttext-segment=0x8000000
	FERRY_TEST_BUILD="$(CURDIR)/build/race" FERRY_TEST_RACE=1 GORACE=halt_on_error=1 \
	  go test -count=1 ./test ./test/openacc ./test/ompt ./test/profile \
	  -run 'TestARace|TestPrograms/^(concurrent_|nowait_|queues)|TestTraceKeepsEveryThread|TestEachThreadHasATrack'

lint:
	$(SETUP) lint
	set -e; for module in $(MODULES); do \
	  (cd $$module && go vet ./... && PATH="$(FERRY_TOOLS)/lint/bin:$$PATH" golangci-lint run --allow-parallel-runners ./...); \
	done

gpu-bundle:
	$(SETUP) demo cuda
	$(MAKE) build
	FERRY_TOOLS="$(FERRY_TOOLS)" scripts/gpu-bundle build/gpu-bundle

install: build
	scripts/install "$(DESTDIR)$(PREFIX)"

dist: build
	scripts/dist "$(DIST)"

clean:
	rm -rf build
