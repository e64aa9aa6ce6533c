# What the C++ plug-ins share: the target Sinew::sinew, and sinew_plugin() for their common settings.
include_guard(GLOBAL)

get_filename_component(SINEW_SOURCE_DIR "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
if(Sinew_ROOT)
  find_package(Sinew CONFIG REQUIRED PATHS "${Sinew_ROOT}" NO_DEFAULT_PATH)
  set_target_properties(Sinew::sinew PROPERTIES IMPORTED_GLOBAL ON)
  get_target_property(SINEW_LIBRARY Sinew::sinew IMPORTED_LOCATION)
else()
  find_file(SINEW_LIBRARY "${CMAKE_SHARED_LIBRARY_PREFIX}sinew${CMAKE_SHARED_LIBRARY_SUFFIX}"
    PATHS "${SINEW_SOURCE_DIR}/target/release" NO_DEFAULT_PATH)
  if(NOT SINEW_LIBRARY)
    message(FATAL_ERROR "The Sinew library was not found. Run `cargo build --release`, or set Sinew_ROOT to an SDK.")
  endif()
  add_library(Sinew::sinew SHARED IMPORTED GLOBAL)
  set_target_properties(Sinew::sinew PROPERTIES
    IMPORTED_LOCATION "${SINEW_LIBRARY}"
    # Cargo's name for the import library on Windows.
    IMPORTED_IMPLIB "${SINEW_LIBRARY}.lib"
    # Or plug-ins would look for the library where it was built.
    IMPORTED_NO_SONAME ON
    INTERFACE_INCLUDE_DIRECTORIES "${SINEW_SOURCE_DIR}/include")
endif()
set_target_properties(Sinew::sinew PROPERTIES INTERFACE_COMPILE_FEATURES cxx_std_17)

# Links a plug-in to the library, and installs both in `destination`, where the plug-in finds the library.
function(sinew_plugin target destination)
  target_link_libraries(${target} PRIVATE Sinew::sinew)
  set_target_properties(${target} PROPERTIES
    PREFIX "" CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
    INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/sinew")
  install(TARGETS ${target} DESTINATION "${destination}")
  # In a folder of its own, or a host would take it for a plug-in.
  install(FILES "${SINEW_LIBRARY}" DESTINATION "${destination}/sinew")
endfunction()

# Adds what the renderers' plug-ins share to one of them.
function(sinew_renders target)
  set(folder "${SINEW_SOURCE_DIR}/bindings/render")
  target_sources(${target} PRIVATE
    "${folder}/files.cpp" "${folder}/groom.cpp" "${folder}/rig.cpp" "${folder}/shape.cpp")
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()
