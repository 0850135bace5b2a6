# What `make install` puts under the prefix. Nothing installed names the prefix, so it can move.

include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "Where libraries go, relative to the prefix")
include(GNUInstallDirs)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
# One search path serves the build folder and the prefix. To rewrite it on installation, CMake would
# pad it with empty entries, which make the loader search the current directory.
set_target_properties(meshfold_cli PROPERTIES
  INSTALL_RPATH "$ORIGIN;$ORIGIN/${bin_to_lib}" BUILD_WITH_INSTALL_RPATH ON)

install(TARGETS meshfold_cli)
install(TARGETS meshfold EXPORT meshfold INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/meshfold TYPE INCLUDE)
foreach(abi IN LISTS MESHFOLD_MPIS)
  install(TARGETS meshfold-${abi} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endforeach()
if(TARGET meshfold_nccl)
  if(SKBUILD)
    set(no_name_link NAMELINK_SKIP)
  endif()
  # A folder of its own, so that only programs that are pointed at it take it for NCCL.
  install(TARGETS meshfold_nccl LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/meshfold-nccl
          ${no_name_link})
endif()

# The library has no public dependencies, so its exported target is the whole package file.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/meshfold)
install(EXPORT meshfold NAMESPACE meshfold:: FILE meshfoldConfig.cmake
        DESTINATION ${package_folder})
write_basic_package_version_file(meshfoldConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/meshfoldConfigVersion.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH pkgconfig_to_include
     ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/meshfold.pc.in meshfold.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/meshfold.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
