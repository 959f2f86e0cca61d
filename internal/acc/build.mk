.PHONY: openacc-header
openacc-header:
	@install -D -m 644 -C internal/acc/include/openacc.h build/include/openacc.h
