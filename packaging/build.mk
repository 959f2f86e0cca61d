# The licences of what is linked into the command and the library.
.PHONY: notices
notices: command core
	@mkdir -p build/share/doc/ferry
	scripts/notices build/bin/ferry build/lib/libferry.so >build/share/doc/ferry/THIRD-PARTY-NOTICES

# What lets CMake and pkg-config find the tree, and what valgrind needs.
.PHONY: package-files
package-files:
	@mkdir -p build/lib/cmake/Ferry build/lib/pkgconfig build/share/ferry
	@cp packaging/valgrind.supp build/share/ferry
	@cp packaging/FerryConfig.cmake build/lib/cmake/Ferry
	@sed 's/@RELEASE@/$(RELEASE)/' packaging/FerryConfigVersion.cmake >build/lib/cmake/Ferry/FerryConfigVersion.cmake
	@sed 's/@RELEASE@/$(RELEASE)/' packaging/ferry.pc >build/lib/pkgconfig/ferry.pc
