# A user's project. SOURCE is a C program.
cmake_minimum_required(VERSION 3.20)
project(Consumer LANGUAGES C CXX)
find_package(Sinew ${WANTED} CONFIG REQUIRED)
add_compile_options(-Wall -Wextra -Werror)

add_executable(shared "${SOURCE}")
target_link_libraries(shared PRIVATE Sinew::sinew)
add_executable(static "${SOURCE}")
target_link_libraries(static PRIVATE Sinew::sinew_static)

file(WRITE "${PROJECT_BINARY_DIR}/wrapper.cpp" "#include <sinew.hpp>\n")
add_library(wrapper OBJECT "${PROJECT_BINARY_DIR}/wrapper.cpp")
target_compile_features(wrapper PRIVATE cxx_std_17)
target_link_libraries(wrapper PRIVATE Sinew::sinew)
