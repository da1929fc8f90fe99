# The WebAssembly modules: no JavaScript glue, and no file system.
option(TRACEDROP_WASM_NAMES "Keep function names in the modules, for profiling" OFF)

function(add_module name)
  set(exports "${PROJECT_SOURCE_DIR}/src/wasm/exports.txt")
  add_executable(${name}_module ${ARGN})
  target_include_directories(${name}_module PRIVATE src)
  target_link_libraries(${name}_module PRIVATE tracedrop)
  set_target_properties(${name}_module PROPERTIES OUTPUT_NAME ${name} SUFFIX .wasm LINK_DEPENDS "${exports}")
  target_link_options(${name}_module PRIVATE
    -Oz --no-entry -Wno-version-check -sSTANDALONE_WASM -sWASM_BIGINT -sFILESYSTEM=0 "-sEXPORTED_FUNCTIONS=@${exports}"
    -sINITIAL_MEMORY=8MB -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sABORTING_MALLOC=0 -sTOTAL_STACK=1MB
    $<$<BOOL:${TRACEDROP_WASM_NAMES}>:--profiling-funcs>)
endfunction()

file(GLOB wasm_sources CONFIGURE_DEPENDS src/wasm/*.c)
add_module(tracedrop ${wasm_sources})
# Pages have no sockets, so their module goes without replay.
set(browser_sources ${wasm_sources})
list(FILTER browser_sources EXCLUDE REGEX "/replay\\.c$")
add_module(browser ${browser_sources})

# The viewer has to be a small download. So only the files that each event passes through are built for
# speed, and even those without unrolling, which gains nothing that the benchmark can see.
set(hot_patterns
  "base/(decimal|json_reader|string_table)"
  "formats/ctf/(derive/(events|spans)|program/shortcuts|streams/merge)"
  "formats/cvf/calls" "formats/json/(event|event_list)" "formats/spall/(buffered|spall|unframed)"
  "formats/tracy/zones" "formats/utracy/utracy" "formats/vmprof/samples"
  "model/(details|nesting|pile|sorter)" "timeline/(lane|timeline|totals)" "query/(tally|walk)"
  "writers/(json|json_event|perfetto/(packets|protobuf))")
set(cold_sources ${core_sources} ${wasm_sources})
foreach(pattern IN LISTS hot_patterns)
  list(FILTER cold_sources EXCLUDE REGEX "/src/${pattern}\\.c$")
endforeach()
set_source_files_properties(${cold_sources} PROPERTIES COMPILE_OPTIONS -Oz)
# Packing neighbouring scalars into vectors costs more than it saves. An -O behind that flag would undo it.
target_compile_options(tracedrop PRIVATE -O2 -fno-unroll-loops -fno-slp-vectorize)
target_compile_options(tracedrop_codecs PRIVATE -Os)
