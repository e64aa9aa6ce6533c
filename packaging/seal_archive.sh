#!/bin/sh
# `seal_archive.sh FROM TO` copies Rust's static library as one object whose only global symbols are Sinew's own.
# Otherwise its copy of Rust's standard library would clash with that of any other Rust library in the program.
set -eu
object="${2%.a}.o"
roots=$(readelf --syms --wide "$1" | awk '$5 == "GLOBAL" && $7 != "UND" && $8 ~ /^sinew_/ { print "--undefined=" $8 }')
# Groups are dissolved, or the final link would drop this copy of a section for another library's.
ld --relocatable --gc-sections --force-group-allocation --strip-debug $roots "$1" -o "$object"
objcopy --wildcard --keep-global-symbol='sinew_*' --remove-section=.llvmbc --remove-section=.llvmcmd "$object"
rm -f "$2"
ar crsD "$2" "$object"
