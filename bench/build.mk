# The benchmarks are built by plain clang 19, so that LLVM's runtime runs the same binaries.

BENCH_DIR ?= build/bench
BENCH_ARCH ?= $(if $(wildcard /dev/nvidiactl),native)
BENCH_CUDA = $(or $(CUDA_PATH),$(FERRY_TOOLS)/cuda)
BENCH_LLVM = $(shell llvm-config-19 --libdir)
BENCH_TARGET = $(if $(BENCH_ARCH),--offload-arch=$(BENCH_ARCH) -foffload-lto --cuda-path="$(BENCH_CUDA)",-fopenmp-targets=x86_64-pc-linux-gnu)

.PHONY: bench bench-programs
bench:
	$(SETUP) demo $(if $(BENCH_ARCH),cuda)
	$(MAKE) build bench-programs
	LD_LIBRARY_PATH="$(BENCH_LLVM)" $(BENCH_DIR)/compare -chart $(BENCH_DIR)/speed.svg \
	  $(if $(BENCH_ARCH),-tuned -limit $(BENCH_DIR)/driver_limit) $(BENCH_DIR)/offload_bench
	for ahead in off on; do \
	  echo "FERRY_RUN_AHEAD=$$ahead"; FERRY_RUN_AHEAD=$$ahead LD_LIBRARY_PATH="$(BENCH_LLVM)" $(BENCH_DIR)/compare $(BENCH_DIR)/stepping || exit; \
	done
	build/bin/ferry run --device cpu -- $(BENCH_DIR)/scale

bench-programs:
	@mkdir -p "$(BENCH_DIR)"
	go build -buildvcs=false -trimpath -ldflags=-s -o "$(BENCH_DIR)/compare" ./bench/compare
	set -e; export LIBRARY_PATH="$(BENCH_LLVM)"; \
	for name in offload_bench stepping sweep; do clang-19 -O3 -fopenmp $(BENCH_TARGET) bench/$$name.c -o "$(BENCH_DIR)/$$name"; done; \
	clang-19 -O2 -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu bench/scale.c -o "$(BENCH_DIR)/scale"
	$(if $(BENCH_ARCH),clang-19 -O2 -fopenmp -I"$(BENCH_CUDA)/include" bench/driver_limit.c \
	  -L"$(BENCH_CUDA)/lib64/stubs" -lcuda -o "$(BENCH_DIR)/driver_limit")
