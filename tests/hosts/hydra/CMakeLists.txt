cmake_minimum_required(VERSION 3.20...3.31)
project(SinewHydraTests LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 17)
add_compile_options(-Wall -Wextra -Werror)
add_subdirectory(../../../bindings/hydra bindings)

find_package(Threads REQUIRED)
find_package(OpenGL QUIET)
find_package(pxr CONFIG REQUIRED)
add_library(hydra_probe MODULE probe.cpp)
target_link_libraries(hydra_probe PRIVATE usdImaging hdGp hdsi python)
target_compile_options(hydra_probe PRIVATE -O0 -Wno-deprecated)
set_target_properties(hydra_probe PROPERTIES PREFIX "")

add_library(other_version MODULE other_version.c)
