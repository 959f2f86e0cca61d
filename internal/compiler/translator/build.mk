.PHONY: openacc
openacc:
	@install -D -m 644 -C internal/compiler/translator/include/openacc.h build/include/openacc.h
	@install -D -m 644 -C packaging/toolchain.cmake build/lib/cmake/Ferry/toolchain.cmake
