# Flags for all host code.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

add_compile_definitions(_GNU_SOURCE)

# A contracted multiply-add would make the bits depend on the instruction set.
set(flags -ffp-contract=off -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
          -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla)
if(MESHFOLD_WERROR)
  list(APPEND flags -Werror)
endif()
if(MESHFOLD_SANITIZE)
  list(APPEND flags -fsanitize=${MESHFOLD_SANITIZE} -fno-sanitize-recover=all
                    -fno-omit-frame-pointer -g)
  add_link_options(-fsanitize=${MESHFOLD_SANITIZE})
  if(CMAKE_C_COMPILER_ID STREQUAL GNU)
    # ThreadSanitizer does not model fences. Ours order wake-ups and the failure word, never data.
    list(APPEND flags -Wno-tsan)
  endif()
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${flags}>")
