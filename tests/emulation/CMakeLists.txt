# What the tests need where the build's programs run under an emulator. This folder comes last.

# For programs that start ranks.
add_library(emulated_exec OBJECT exec.c)
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR [[", "]] words)
target_compile_definitions(emulated_exec PRIVATE "EMULATOR=\"${words}\"")
target_link_options(emulated_exec INTERFACE LINKER:--defsym=execvp=execute_emulated)
target_link_libraries(test_graph_cpu PRIVATE emulated_exec)

# A second copy of the command, so that the one to be installed stays as it is.
add_executable(meshfold_emulated $<TARGET_OBJECTS:meshfold_cli>)
get_target_property(command_libraries meshfold_cli LINK_LIBRARIES)
find_package(ZLIB REQUIRED) # the imported targets among those are not visible from here
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)
target_link_libraries(meshfold_emulated PRIVATE ${command_libraries} emulated_exec)

# The same behind a script, which this machine's programs can start.
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR [[' ']] words)
file(GENERATE OUTPUT meshfold
     CONTENT "#!/bin/sh\nexec '${words}' '$<TARGET_FILE:meshfold_emulated>' \"$@\"\n"
     FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)

configure_file(adapt.cmake.in adapt.cmake @ONLY)
set_directory_properties(PROPERTIES TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/adapt.cmake)
