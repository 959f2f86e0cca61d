# What lets CMake and pkg-config find the tree.
.PHONY: package-files
package-files:
	@mkdir -p build/lib/cmake/Ferry build/lib/pkgconfig
	@cp packaging/FerryConfig.cmake build/lib/cmake/Ferry
	@sed 's/@RELEASE@/$(RELEASE)/' packaging/FerryConfigVersion.cmake >build/lib/cmake/Ferry/FerryConfigVersion.cmake
	@sed 's/@RELEASE@/$(RELEASE)/' packaging/ferry.pc >build/lib/pkgconfig/ferry.pc
