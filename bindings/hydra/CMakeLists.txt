cmake_minimum_required(VERSION 3.20...3.31)
project(SinewHydra LANGUAGES C CXX)

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
include(../cmake/Sinew.cmake)
find_package(Threads REQUIRED)
find_package(OpenGL QUIET)
find_package(pxr CONFIG REQUIRED)

add_library(sinew_hydra MODULE src/child.cpp src/frame.cpp src/motion.cpp src/primvars.cpp src/procedural.cpp
  src/recipe.cpp src/scene.cpp src/settings.cpp src/shapes.cpp)
target_link_libraries(sinew_hydra PRIVATE hdGp hdsi hd work)
sinew_plugin(sinew_hydra .)
sinew_renders(sinew_hydra)
# USD's headers take longer to compile than all of the plug-in.
set_target_properties(sinew_hydra PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# They also include a header that GCC has deprecated.
target_compile_options(sinew_hydra PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-deprecated>)

configure_file(plugInfo.json.in plugInfo.json @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/plugInfo.json" DESTINATION .)
