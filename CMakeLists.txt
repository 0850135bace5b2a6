cmake_minimum_required(VERSION 3.22)

file(STRINGS include/meshfold/meshfold.h version REGEX "^#define MFL_VERSION_")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version . version)
project(meshfold VERSION ${version} LANGUAGES C)

option(MESHFOLD_TESTS "Build the tests (needs cmocka)" OFF)
option(MESHFOLD_BENCH "Build the comparisons with MPI and NCCL" OFF)
option(MESHFOLD_PYTHON "Build the Python package (needs Python's headers)" OFF)
option(MESHFOLD_WERROR "Treat warnings as errors" OFF)
set(MESHFOLD_CUDA AUTO CACHE STRING "Build the CUDA back end: ON, OFF, or AUTO if there is a toolkit")
set(MESHFOLD_SANITIZE "" CACHE STRING "Sanitizers for host code, such as address,undefined")

if(SKBUILD)
  include(cmake/Pip.cmake)
endif()
include(cmake/Compiler.cmake)
include(cmake/Cuda.cmake)
include(cmake/Mpi.cmake)
find_package(Threads REQUIRED)

# The library's objects. Tests of internals link these; everything else links the shared library.
add_library(meshfold_objects OBJECT)
target_include_directories(meshfold_objects PUBLIC include src)
target_link_libraries(meshfold_objects PUBLIC Threads::Threads m ${CMAKE_DL_LIBS})
if(MESHFOLD_HAS_CUDA)
  target_compile_definitions(meshfold_objects PUBLIC MFL_HAS_CUDA)
  target_link_libraries(meshfold_objects PUBLIC CUDA::cudart_static)
endif()

# The layers, lowest first. A folder includes only from those before it.
set(MESHFOLD_LAYERS base gpu job reduce transport hierarchy monitor progress mesh collective replay attention graph
                    stablehlo)
foreach(layer IN LISTS MESHFOLD_LAYERS)
  add_subdirectory(src/${layer})
endforeach()

add_library(meshfold SHARED)
add_library(meshfold::meshfold ALIAS meshfold)
target_link_libraries(meshfold PRIVATE meshfold_objects)
target_include_directories(meshfold PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(meshfold PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
if(NOT SKBUILD) # a wheel holds no links, and would get a copy for each name
  set_target_properties(meshfold PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
endif()

add_subdirectory(cli)
if(MESHFOLD_HAS_CUDA)
  add_subdirectory(nccl)
endif()
include(cmake/Install.cmake)

if(MESHFOLD_PYTHON)
  add_subdirectory(python)
endif()

if(MESHFOLD_BENCH)
  add_subdirectory(bench)
endif()

if(MESHFOLD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
