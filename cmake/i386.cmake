# A toolchain file: the 32-bit libraries on an x86-64 machine. See docs/guides/install.md.
# SSE arithmetic gives equations their 64-bit results, and old games align the stack to only 4 bytes.
# The probes of CMake 3.25 drop the first flag if CFLAGS ends in -Werror.
set(CMAKE_C_FLAGS_INIT "-Wno-psabi -m32 -msse2 -mfpmath=sse -mstackrealign")
set(CMAKE_INSTALL_LIBDIR lib/i386-linux-gnu CACHE STRING "")
set(DRAWMETER_LAYER_ONLY ON CACHE BOOL "")
set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE i386)

# The folder of scripts/fetch_i386 stands in for the compiler's own 32-bit files.
if(CMAKE_SYSROOT)
    file(GLOB runtime ${CMAKE_SYSROOT}/usr/lib/gcc/i686-linux-gnu/*)
    string(APPEND CMAKE_C_FLAGS_INIT " -B${runtime}")
    set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
    set(ENV{PKG_CONFIG_SYSROOT_DIR} ${CMAKE_SYSROOT})
    set(ENV{PKG_CONFIG_LIBDIR} ${CMAKE_SYSROOT}/usr/lib/i386-linux-gnu/pkgconfig:${CMAKE_SYSROOT}/usr/share/pkgconfig)
endif()
