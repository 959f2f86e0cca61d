# The program that `ferry replay` becomes.

.PHONY: replayer
replayer: build/lib/ferry-replay

build/lib/ferry-replay: cmd/ferry-replay/main.c build/lib/libomptarget.so.19.1
	$(CC) -O2 -Wall -o $@ $^ -Wl,-rpath,'$$ORIGIN'
