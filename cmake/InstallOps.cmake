# Installs libgan_ops, its public headers, and the CMake package gan_ops with the target gan::ops, as the
# component `ops`.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

function(gan_install_ops)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME ops)
  # A folder of their own, since "ops/" is too common a name for a shared include folder.
  set(headers_folder ${CMAKE_INSTALL_INCLUDEDIR}/gan_ops)
  set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gan_ops)

  # One RPATH for the build tree too: to make room for another, CMake would pad it with entries that mean ".".
  set_target_properties(gan_ops PROPERTIES EXPORT_NAME ops
    INSTALL_RPATH "${LIBTORCH}/lib;$ORIGIN/gan-generate/torch/lib" BUILD_WITH_INSTALL_RPATH ON)
  target_compile_features(gan_ops INTERFACE cxx_std_20)
  install(TARGETS gan_ops EXPORT gan_ops INCLUDES DESTINATION ${headers_folder})

  foreach(folder ops ops/tuning)
    file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.h)
    install(FILES ${headers} DESTINATION ${headers_folder}/${folder})
  endforeach()

  set(config ${PROJECT_BINARY_DIR}/package/gan_opsConfig)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/gan_opsConfig.cmake.in ${config}.cmake @ONLY)
  write_basic_package_version_file(${config}Version.cmake COMPATIBILITY SameMinorVersion)
  install(FILES ${config}.cmake ${config}Version.cmake ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/LibtorchTarget.cmake
          DESTINATION ${package_folder})
  install(EXPORT gan_ops NAMESPACE gan:: FILE gan_opsTargets.cmake DESTINATION ${package_folder})
endfunction()
gan_install_ops()
