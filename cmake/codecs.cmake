# zlib, LZ4 and zstd are built from source and become part of the library. Their custom allocators are only
# available to static builds, and WebAssembly has no system copies.
set(TRACEDROP_CODEC_SOURCES "" CACHE PATH "A folder with the sources in zlib/, lz4/ and zstd/; fetched if empty")

set(codecs "${TRACEDROP_CODEC_SOURCES}")
if(NOT codecs)
  find_program(NODE node REQUIRED)
  execute_process(COMMAND "${NODE}" "${PROJECT_SOURCE_DIR}/scripts/print-codec-sources.mjs"
    OUTPUT_VARIABLE codecs OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endif()

set(zlib_sources adler32.c crc32.c deflate.c inffast.c inflate.c inftrees.c trees.c zutil.c)
list(TRANSFORM zlib_sources PREPEND "${codecs}/zlib/")
set(lz4_sources lz4.c lz4frame.c lz4hc.c xxhash.c)
list(TRANSFORM lz4_sources PREPEND "${codecs}/lz4/lib/")
file(GLOB zstd_sources "${codecs}/zstd/lib/common/*.c" "${codecs}/zstd/lib/decompress/*.c")

set(codec_includes "${codecs}/zlib" "${codecs}/lz4/lib" "${codecs}/zstd/lib")
set(codec_definitions ZLIB_CONST LZ4F_STATIC_LINKING_ONLY ZSTD_STATIC_LINKING_ONLY)

add_library(tracedrop_codecs OBJECT ${zlib_sources} ${lz4_sources} ${zstd_sources})
target_compile_definitions(tracedrop_codecs PRIVATE ZLIB_CONST ZSTD_DISABLE_ASM ZSTD_TRACE=0 DYNAMIC_BMI2=0)
set_source_files_properties(${lz4_sources} PROPERTIES COMPILE_DEFINITIONS XXH_NAMESPACE=LZ4_)
if(NOT MSVC)
  target_compile_options(tracedrop_codecs PRIVATE -w)
endif()
if(EMSCRIPTEN)
  # One thread, so building the CRC tables on first use is safe, and they stay out of the download. The
  # second sequence decoder and the second Huffman decoder of zstd are only alternatives, and are left out.
  # zlib takes the CRC in words of 8 bytes only on processors that it knows to have them.
  target_compile_definitions(tracedrop_codecs PRIVATE DYNAMIC_CRC_TABLE Z_TESTW=8 ZSTD_FORCE_DECOMPRESS_SEQUENCES_SHORT HUF_FORCE_DECOMPRESS_X1)
endif()
