# The WebAssembly module: no JavaScript glue, and no file system.
file(GLOB wasm_sources CONFIGURE_DEPENDS src/wasm/*.c)
add_executable(tracedrop_wasm ${wasm_sources})
target_include_directories(tracedrop_wasm PRIVATE src)
target_link_libraries(tracedrop_wasm PRIVATE tracedrop)

set(exports "${PROJECT_SOURCE_DIR}/src/wasm/exports.txt")
set_target_properties(tracedrop_wasm PROPERTIES OUTPUT_NAME tracedrop SUFFIX .wasm LINK_DEPENDS "${exports}")
target_link_options(tracedrop_wasm PRIVATE
  --no-entry -Wno-version-check -sSTANDALONE_WASM -sFILESYSTEM=0 "-sEXPORTED_FUNCTIONS=@${exports}"
  -sINITIAL_MEMORY=8MB -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sABORTING_MALLOC=0 -sTOTAL_STACK=1MB)

option(TRACEDROP_WASM_NAMES "Keep function names in the module, for profiling" OFF)
if(TRACEDROP_WASM_NAMES)
  target_link_options(tracedrop_wasm PRIVATE --profiling-funcs)
endif()
