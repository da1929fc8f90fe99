# The WebAssembly module: no JavaScript glue, and no file system.
file(GLOB wasm_sources CONFIGURE_DEPENDS src/wasm/*.c)
add_executable(tracedrop_wasm ${wasm_sources})
target_include_directories(tracedrop_wasm PRIVATE src)
target_link_libraries(tracedrop_wasm PRIVATE tracedrop)

set(exports "${PROJECT_SOURCE_DIR}/src/wasm/exports.txt")
set_target_properties(tracedrop_wasm PROPERTIES OUTPUT_NAME tracedrop SUFFIX .wasm LINK_DEPENDS "${exports}")
target_link_options(tracedrop_wasm PRIVATE
  -Oz --no-entry -Wno-version-check -sSTANDALONE_WASM -sFILESYSTEM=0 "-sEXPORTED_FUNCTIONS=@${exports}"
  -sINITIAL_MEMORY=8MB -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sABORTING_MALLOC=0 -sTOTAL_STACK=1MB)

option(TRACEDROP_WASM_NAMES "Keep function names in the module, for profiling" OFF)
if(TRACEDROP_WASM_NAMES)
  target_link_options(tracedrop_wasm PRIVATE --profiling-funcs)
endif()

# The viewer has to be a small download. So only the files that each event passes through are built for
# speed, and even those without unrolling, which gains nothing that the benchmark can see.
set(hot_patterns
  "base/(decimal|json_reader|string_table)"
  "formats/ctf/(derive/(events|spans)|program/shortcuts|streams/merge)"
  "formats/cvf/calls" "formats/json/(event|event_list)" "formats/spall/(buffered|unframed)"
  "formats/tracy/zones" "formats/utracy/utracy" "formats/vmprof/samples"
  "model/nesting" "timeline/(lane|timeline|totals)" "query/(tally|walk)"
  "writers/(json_event|perfetto/packets)")
set(cold_sources ${core_sources} ${wasm_sources})
foreach(pattern IN LISTS hot_patterns)
  list(FILTER cold_sources EXCLUDE REGEX "/src/${pattern}\\.c$")
endforeach()
set_source_files_properties(${cold_sources} PROPERTIES COMPILE_OPTIONS -Oz)
target_compile_options(tracedrop PRIVATE -O2 -fno-unroll-loops)
target_compile_options(tracedrop_codecs PRIVATE -Os)
