# The WebAssembly modules: no JavaScript glue, and no file system.
option(TRACEDROP_WASM_NAMES "Keep function names in the modules, for profiling" OFF)
option(TRACEDROP_QUICK "Link in a fraction of the time, to larger modules" OFF)

function(add_module name)
  set(exports "${PROJECT_SOURCE_DIR}/src/wasm/exports.txt")
  add_executable(${name}_module ${ARGN})
  target_include_directories(${name}_module PRIVATE src)
  target_link_libraries(${name}_module PRIVATE tracedrop)
  set_target_properties(${name}_module PROPERTIES OUTPUT_NAME ${name} SUFFIX .wasm LINK_DEPENDS "${exports}")
  target_link_options(${name}_module PRIVATE
    $<IF:$<BOOL:${TRACEDROP_QUICK}>,-O1,-Oz> --no-entry -Wno-version-check -sSTANDALONE_WASM -sWASM_BIGINT -sFILESYSTEM=0 "-sEXPORTED_FUNCTIONS=@${exports}"
    -sINITIAL_MEMORY=8MB -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sABORTING_MALLOC=0 -sTOTAL_STACK=1MB
    $<$<BOOL:${TRACEDROP_WASM_NAMES}>:--profiling-funcs>)
endfunction()

file(GLOB wasm_sources CONFIGURE_DEPENDS src/wasm/*.c)
add_module(tracedrop ${wasm_sources})
# Pages have no sockets, so their module goes without replay.
set(browser_sources ${wasm_sources})
list(FILTER browser_sources EXCLUDE REGEX "/replay\\.c$")
add_module(browser ${browser_sources})

# Everything is built for speed, so that no new decoder can be slow by omission. Unrolling gains nothing that
# the benchmark can see, and packing neighbouring scalars into vectors costs more than it saves.
target_compile_options(tracedrop PRIVATE -O2 -fno-unroll-loops -fno-slp-vectorize)
target_compile_options(tracedrop_codecs PRIVATE -Os)
