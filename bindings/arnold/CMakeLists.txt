cmake_minimum_required(VERSION 3.20...3.31)
project(SinewArnold LANGUAGES CXX)

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
include(ArnoldSdk.cmake)
include(../cmake/Sinew.cmake)
find_package(Threads REQUIRED)

add_library(sinew_arnold_parameters OBJECT src/parameters.cpp)
target_link_libraries(sinew_arnold_parameters PUBLIC Sinew::sinew)
set_target_properties(sinew_arnold_parameters PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

# Arnold's macros give the methods of all nodes the same names, so each node is compiled alone.
set(nodes src/operator.cpp src/procedural.cpp)
add_library(sinew_arnold MODULE ${nodes} src/cook.cpp src/loader.cpp src/motion.cpp src/originals.cpp
  src/references.cpp src/reporting.cpp src/settings.cpp src/shapes.cpp src/values.cpp)
set_source_files_properties(${nodes} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(NOT MSVC)
  # The macros also name arguments that a method has no use for.
  set_source_files_properties(${nodes} PROPERTIES COMPILE_OPTIONS -Wno-unused-parameter)
endif()
target_link_libraries(sinew_arnold PRIVATE sinew_arnold_parameters Arnold::ai Threads::Threads)
sinew_plugin(sinew_arnold .)
sinew_renders(sinew_arnold)
set_target_properties(sinew_arnold PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/plugin$<0:>")
if(APPLE)
  set_target_properties(sinew_arnold PROPERTIES SUFFIX .dylib)
elseif(UNIX)
  # It stays mapped, since threads that have called Sinew may end after Arnold unloads it.
  target_link_options(sinew_arnold PRIVATE
    "LINKER:-z,nodelete" "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
endif()

add_executable(sinew_arnold_write_metadata src/write_metadata.cpp)
target_link_libraries(sinew_arnold_write_metadata PRIVATE sinew_arnold_parameters)
set(metadata "${CMAKE_CURRENT_BINARY_DIR}/plugin/sinew_arnold.mtd")
add_custom_command(OUTPUT "${metadata}"
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${CMAKE_CURRENT_BINARY_DIR}/plugin"
  COMMAND sinew_arnold_write_metadata "${metadata}"
  DEPENDS sinew_arnold_write_metadata "${SINEW_LIBRARY}" VERBATIM)
add_custom_target(sinew_arnold_metadata ALL DEPENDS "${metadata}")
add_dependencies(sinew_arnold sinew_arnold_metadata)
install(FILES "${metadata}" DESTINATION .)

add_executable(sinew_arnold_smoke_test smoke_test.cpp)
target_compile_features(sinew_arnold_smoke_test PRIVATE cxx_std_17)
target_link_libraries(sinew_arnold_smoke_test PRIVATE Arnold::ai)
add_custom_target(smoke_test
  COMMAND sinew_arnold_smoke_test "$<TARGET_FILE_DIR:sinew_arnold>" "${CMAKE_CURRENT_SOURCE_DIR}/example.ass" VERBATIM)
add_dependencies(smoke_test sinew_arnold)
