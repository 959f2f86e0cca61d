.PHONY: devicelib
devicelib: build/lib/libferry-flang-device.a build/lib/libferry-clang-device.a

build/lib/libferry-flang-device.a: devicelib/cpu/flang.c internal/device/cpu/league.h
	@mkdir -p build/lib build/obj
	gcc -O2 -Wall -Werror -fPIC -fvisibility=hidden -c $< -o build/obj/flang.o
	$(AR) rcs $@ build/obj/flang.o

build/lib/libferry-clang-device.a: devicelib/cpu/calls.c devicelib/gpu/lookup.h
	@mkdir -p build/lib build/obj
	gcc -O2 -Wall -Werror -fPIC -fvisibility=hidden -c $< -o build/obj/calls.o
	$(AR) rcs $@ build/obj/calls.o
