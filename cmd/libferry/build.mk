# The runtime: the Go core, and a front under each name that programs ask the loader for.

LIB_DIR ?= build/lib
FRONT_VERSIONS := 19 20 21 22 23
FRONT_SOURCES := cmd/libferry/front/front.S cmd/libferry/front/bind.c cmd/libferry/front/stale.c
FRONT_HEADERS := internal/host/limit/limit.h internal/host/libomp/registration.h

# Go must not preempt by signal in the program's threads, nor shrink the stacks that its handlers use.
CORE_GODEBUG := asyncpreemptoff=1,gcshrinkstackoff=1

.PHONY: lib core
lib: core $(FRONT_VERSIONS:%=$(LIB_DIR)/libomptarget.so.%.1)
	@ln -sf libomptarget.so.19.1 $(LIB_DIR)/libomptarget.so

# An overlay replaces one file of Go's runtime. Go refuses that for a toolchain in its module cache, so it is named by a link.
CORE_GOROOT := $(CURDIR)/build/obj/.goroot

core:
	@mkdir -p build/obj && ln -sfn "$$(go env GOROOT)" "$(CORE_GOROOT)"
	@echo '{"Replace": {"build/obj/.goroot/src/runtime/netpoll_epoll.go": "cmd/libferry/_runtime/netpoll.go"}}' >build/obj/overlay.json
	GOROOT="$(CORE_GOROOT)" "$(CORE_GOROOT)/bin/go" build -overlay build/obj/overlay.json -buildvcs=false -trimpath -buildmode=c-shared $(CORE_FLAGS) \
	  -ldflags '-X runtime.godebugDefault=$(CORE_GODEBUG) $(CORE_LDFLAGS)' -o $(LIB_DIR)/libferry.so ./cmd/libferry
	@rm "$(CORE_GOROOT)"
	@rm -f $(LIB_DIR)/libferry.h

$(LIB_DIR)/libomptarget.so.19.1: cmd/libferry/front/gcc.c
$(LIB_DIR)/libomptarget.so.%.1: $(FRONT_SOURCES) cmd/libferry/front/front.map cmd/libferry/exports.h cmd/libferry/acc_exports.h cmd/libferry/stubs.h $(FRONT_HEADERS)
	@mkdir -p $(LIB_DIR)
	$(CC) -O2 -Wall -shared -fPIC -o $@ $(filter %.c %.S,$^) -ldl \
	  -Wl,-soname,$(@F),--version-script=cmd/libferry/front/front.map,-z,nodelete
