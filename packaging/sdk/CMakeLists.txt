# Lays out the SDK's archive from libraries that are already built. dist.mk gives the variables.
cmake_minimum_required(VERSION 3.24)
project(Sinew VERSION ${VERSION} LANGUAGES C)
include(CMakePackageConfigHelpers)

set(SYSTEM_LIBRARIES -lm -lpthread -ldl)
list(JOIN SYSTEM_LIBRARIES " " SYSTEM_FLAGS)
configure_file(sinew.pc.in sinew.pc @ONLY)
configure_package_config_file(SinewConfig.cmake.in SinewConfig.cmake INSTALL_DESTINATION lib/cmake/Sinew)
write_basic_package_version_file(SinewConfigVersion.cmake COMPATIBILITY SameMinorVersion)
set(written "${PROJECT_BINARY_DIR}")
file(CREATE_LINK ${SONAME} "${written}/libsinew.so" SYMBOLIC)

install(DIRECTORY ../../include DESTINATION .)
install(PROGRAMS "${SHARED_LIBRARY}" DESTINATION lib RENAME ${SONAME})
install(FILES "${written}/libsinew.so" "${STATIC_LIBRARY}" DESTINATION lib)
install(FILES "${written}/sinew.pc" DESTINATION lib/pkgconfig)
install(FILES "${written}/SinewConfig.cmake" "${written}/SinewConfigVersion.cmake" DESTINATION lib/cmake/Sinew)
install(FILES "${NOTICES}" DESTINATION share/doc/sinew)

set(CPACK_GENERATOR TGZ)
include(CPack)
