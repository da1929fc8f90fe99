cmake_minimum_required(VERSION 3.21)

file(READ package.json package_json)
string(JSON package_version GET "${package_json}" version)
project(tracedrop VERSION ${package_version} LANGUAGES C)

option(TRACEDROP_TESTS "Build the C tests" OFF)
option(TRACEDROP_SANITIZE "Build with ASan and UBSan" OFF)
option(TRACEDROP_FUZZ "Build the libFuzzer targets (needs Clang)" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(EMSCRIPTEN)
  set(wasm_features -msimd128 -mbulk-memory -mnontrapping-fptoint -msign-ext -sSUPPORT_LONGJMP=wasm)
  add_compile_options(${wasm_features})
  add_link_options(${wasm_features})
  # WebAssembly's usual ABI passes every struct through memory. This one passes its members, which makes the
  # module a twentieth smaller and Perfetto a tenth faster. No struct goes to or from libc, or the link fails.
  if(PROJECT_IS_TOP_LEVEL AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 21)
    add_compile_options(-mmultivalue "SHELL:-Xclang -target-abi -Xclang experimental-mv")
    add_link_options(-Wl,--fatal-warnings)
  endif()
else()
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
endif()

include(cmake/codecs.cmake)

if(TRACEDROP_SANITIZE OR TRACEDROP_FUZZ)
  add_compile_options(-fsanitize=address,undefined -fsanitize=float-cast-overflow -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
  target_compile_options(tracedrop_codecs PRIVATE -fsanitize=address)
endif()
if(TRACEDROP_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(NOT MSVC)
  # A fused multiply-add rounds differently, and times have to be the same on every machine.
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -ffp-contract=off)
endif()

file(GLOB format_folders LIST_DIRECTORIES true CONFIGURE_DEPENDS src/formats/*)
set(formats "")
foreach(folder IN LISTS format_folders)
  if(IS_DIRECTORY "${folder}")
    get_filename_component(format "${folder}" NAME)
    list(APPEND formats ${format})
  endif()
endforeach()
list(JOIN formats ") X(" format_list)
file(CONFIGURE OUTPUT generated/format_list.h CONTENT "#define TD_EACH_FORMAT(X) X(${format_list})\n")

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER core_sources EXCLUDE REGEX "/src/wasm/[^/]*$")
add_library(tracedrop STATIC ${core_sources} $<TARGET_OBJECTS:tracedrop_codecs>)
add_library(tracedrop::tracedrop ALIAS tracedrop)
target_include_directories(tracedrop
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>
  PRIVATE src ${PROJECT_BINARY_DIR}/generated)
target_include_directories(tracedrop SYSTEM PRIVATE ${codec_includes})
target_compile_definitions(tracedrop PRIVATE ${codec_definitions})
if(UNIX AND NOT EMSCRIPTEN)
  target_link_libraries(tracedrop PUBLIC m)
endif()

include(cmake/demangler.cmake)

if(EMSCRIPTEN)
  include(cmake/wasm.cmake)
else()
  include(cmake/install.cmake)
  include(cmake/tests.cmake)
endif()
