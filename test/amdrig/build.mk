# make test-amd  the AMD tests, on AMD's HSA runtime over emulated GPUs (docs/amd.md)
.PHONY: amdrig test-amd

AMDRIG := build/amdrig/libhsakmt.so.1

amdrig: $(AMDRIG)

$(AMDRIG): $(shell find test/amdrig -type f)
	go build -C test/amdrig -buildvcs=false -buildmode=c-shared -o "$(CURDIR)/$@" \
	  -ldflags '-extldflags "-Wl,--version-script=$(CURDIR)/test/amdrig/exports.map,-soname,libhsakmt.so.1"'

test-amd:
	$(SETUP) demo headers
	$(MAKE) build amdrig
	go test -C test/amdrig ./...
	go test -count=1 ./test/amd
