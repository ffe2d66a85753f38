cmake_minimum_required(VERSION 3.21)
project(drawmeter VERSION 0.1.0 LANGUAGES C)

option(DRAWMETER_TESTS "Build the tests and benchmarks" OFF)
option(DRAWMETER_SAMPLES "Build the samples" ON)
option(DRAWMETER_WERROR "Treat warnings as errors" OFF)
set(DRAWMETER_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Vulkan 1.3.239 REQUIRED)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)
include_directories(SYSTEM ${Vulkan_INCLUDE_DIRS} ${XXHASH_INCLUDE_DIR})
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 DRAWMETER_VERSION="${PROJECT_VERSION}")
# Callbacks have fixed signatures. Fused multiply-adds would make equations differ between machines.
add_compile_options(-Wall -Wextra -Wshadow -Wno-unused-parameter -ffp-contract=off
                    $<$<BOOL:${DRAWMETER_WERROR}>:-Werror>)
if(DRAWMETER_SANITIZE)
    add_compile_options(-fsanitize=${DRAWMETER_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${DRAWMETER_SANITIZE})
endif()

add_subdirectory(base)
add_subdirectory(metrics)
