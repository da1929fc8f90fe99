# Installs the library so that find_package(tracedrop) gives the target tracedrop::tracedrop.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/tracedrop")
install(TARGETS tracedrop EXPORT tracedrop)
install(DIRECTORY include/tracedrop TYPE INCLUDE)
install(EXPORT tracedrop NAMESPACE tracedrop:: FILE tracedrop-config.cmake DESTINATION "${package_folder}")
write_basic_package_version_file(tracedrop-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/tracedrop-config-version.cmake" DESTINATION "${package_folder}")
