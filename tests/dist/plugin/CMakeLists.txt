# A program that is linked and installed as the plug-ins are. SOURCE is a C program.
cmake_minimum_required(VERSION 3.20)
project(Plugin LANGUAGES C CXX)
include(../../../bindings/cmake/Sinew.cmake)
add_executable(plugin "${SOURCE}")
sinew_plugin(plugin .)
