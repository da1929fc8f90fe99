# The WebAssembly module: no JavaScript glue, and no file system.
option(TRACEDROP_WASM_NAMES "Keep function names in the module, for profiling" OFF)
option(TRACEDROP_QUICK "Link in a fraction of the time, to a larger module" OFF)

file(GLOB wasm_sources CONFIGURE_DEPENDS src/wasm/*.c)
set(wasm_includes src include "${PROJECT_BINARY_DIR}/generated")
add_library(wasm_objects OBJECT ${wasm_sources})
target_include_directories(wasm_objects PRIVATE ${wasm_includes})
set(wasm_objects $<TARGET_OBJECTS:wasm_objects>)

# The bindings depend on the objects, and so on every header that those include.
find_program(NODE node REQUIRED)
set(generator "${PROJECT_SOURCE_DIR}/scripts/generate-bindings.mjs")
set(bindings "${PROJECT_SOURCE_DIR}/web/lib/bindings/generated.ts")
set(exports "${PROJECT_BINARY_DIR}/generated/exports.txt")
list(JOIN formats "," format_names)
list(TRANSFORM wasm_includes PREPEND -I)
add_custom_command(OUTPUT "${exports}" "${bindings}" VERBATIM COMMAND_EXPAND_LISTS
  COMMAND "${NODE}" "${generator}" "${bindings}" "${exports}" ${format_names}
    "${CMAKE_C_COMPILER}" -std=c11 -msimd128 ${wasm_includes} ${wasm_sources}
  DEPENDS "${generator}" wasm_objects ${wasm_objects} "${PROJECT_BINARY_DIR}/generated/format_list.h")
add_custom_target(bindings DEPENDS "${exports}" "${bindings}")

add_executable(tracedrop_module ${wasm_objects})
add_dependencies(tracedrop_module bindings)
target_link_libraries(tracedrop_module PRIVATE tracedrop)
set_target_properties(tracedrop_module PROPERTIES OUTPUT_NAME tracedrop SUFFIX .wasm LINK_DEPENDS "${exports}")
target_link_options(tracedrop_module PRIVATE
  $<IF:$<BOOL:${TRACEDROP_QUICK}>,-O1,-Oz> --no-entry -Wno-version-check -sSTANDALONE_WASM -sWASM_BIGINT -sFILESYSTEM=0 "-sEXPORTED_FUNCTIONS=@${exports}"
  -sINITIAL_MEMORY=8MB -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sABORTING_MALLOC=0 -sTOTAL_STACK=1MB
  # Binaryen would merge whole stages into one function, which an engine takes long to optimize.
  -sBINARYEN_EXTRA_PASSES=--one-caller-inline-max-function-size=50
  $<$<BOOL:${TRACEDROP_WASM_NAMES}>:--profiling-funcs>)

# Everything is built for speed, so that no new decoder can be slow by omission. Unrolling gains nothing that
# the benchmark can see, and packing neighbouring scalars into vectors costs more than it saves.
target_compile_options(tracedrop PRIVATE -O2 -fno-unroll-loops -fno-slp-vectorize)
target_compile_options(tracedrop_codecs PRIVATE -O2)
target_compile_options(wasm_objects PRIVATE -Os)

# The download has to stay small. So what runs once for a file, a name or a question is built for size.
file(GLOB cold_sources CONFIGURE_DEPENDS src/formats/ctf/metadata/*.c src/symbols/*.c)
list(FILTER cold_sources EXCLUDE REGEX "/(frames|table)\\.c$")
set_source_files_properties(${cold_sources} PROPERTIES COMPILE_OPTIONS -Oz)
