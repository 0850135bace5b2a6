# The extension meshfold._core. Under pip the package is the installation prefix, so that the
# library, its optional parts, the headers and the command lie in it as they do under any other.

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter OPTIONAL_COMPONENTS Development.Module)
if(NOT Python3_Development.Module_FOUND)
  message(FATAL_ERROR "${Python3_EXECUTABLE} has no headers. On Debian and Ubuntu, install "
                      "python${Python3_VERSION_MAJOR}.${Python3_VERSION_MINOR}-dev.")
endif()

file(GLOB sources CONFIGURE_DEPENDS binding/*.c)
Python3_add_library(meshfold_python MODULE ${sources})
target_link_libraries(meshfold_python PRIVATE meshfold)
if(MESHFOLD_HAS_CUDA)
  target_compile_definitions(meshfold_python PRIVATE MFL_HAS_CUDA)
  target_link_libraries(meshfold_python PRIVATE CUDA::cudart_static)
endif()
set(package ${CMAKE_CURRENT_BINARY_DIR}/meshfold)
set_target_properties(meshfold_python PROPERTIES
  OUTPUT_NAME _core SUFFIX .${Python3_SOABI}.so LIBRARY_OUTPUT_DIRECTORY ${package}
  INSTALL_RPATH "$ORIGIN/lib" BUILD_WITH_INSTALL_RPATH ON)

# The buffer protocol joined the stable ABI in 3.11. Free-threaded Pythons have no stable ABI.
if(Python3_VERSION VERSION_GREATER_EQUAL 3.11 AND NOT Python3_SOABI MATCHES "^cpython-[0-9]+t")
  target_compile_definitions(meshfold_python PRIVATE Py_LIMITED_API=0x030b0000)
  set_target_properties(meshfold_python PROPERTIES SUFFIX .abi3.so)
endif()

if(SKBUILD)
  install(TARGETS meshfold_python DESTINATION .)
  return()
endif()

# Elsewhere, links give the build folder the same layout, for PYTHONPATH=build/python.
file(MAKE_DIRECTORY ${package}/bin ${package}/lib)
file(GLOB modules CONFIGURE_DEPENDS meshfold/[a-z]* meshfold/_*.py meshfold/*.pyi)
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_BINARY_DIR}/meshfold ${package}/bin/meshfold SYMBOLIC)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/libmeshfold.so.0 ${package}/lib/libmeshfold.so.0 SYMBOLIC)
add_dependencies(meshfold_python meshfold_cli)
foreach(abi IN LISTS MESHFOLD_MPIS)
  set(plugin libmeshfold-${abi}.so)
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/${plugin} ${package}/lib/${plugin} SYMBOLIC)
  add_dependencies(meshfold_python meshfold-${abi})
endforeach()
