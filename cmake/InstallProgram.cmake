# Installs the program in two components: `program`, and `libtorch`, its own copy of those libraries. Without that copy
# it uses the ones that it was built with. CPack packs both.
include(GNUInstallDirs)

function(gan_install_program)
  set(private_folder ${CMAKE_INSTALL_LIBDIR}/gan-generate)
  file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set(own_rpath "$ORIGIN/${libraries}/gan-generate/torch/lib:$ORIGIN/${libraries}")
  # One RPATH for the build tree too, as in InstallOps.cmake.
  set_target_properties(gan-generate PROPERTIES
    INSTALL_RPATH "$ORIGIN;${LIBTORCH}/lib;${own_rpath}" BUILD_WITH_INSTALL_RPATH ON)

  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
  install(TARGETS gan-generate gan_ops)
  install(FILES completions/gan-generate.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
          RENAME gan-generate)
  install(FILES completions/gan-generate.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions RENAME _gan-generate)
  install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
  install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR} USE_SOURCE_PERMISSIONS)

  configure_file(cmake/CopyLibtorch.cmake.in package/CopyLibtorch.cmake @ONLY)
  install(SCRIPT ${PROJECT_BINARY_DIR}/package/CopyLibtorch.cmake COMPONENT libtorch)
endfunction()
gan_install_program()

set(flavour cpu)
if(GAN_WITH_CUDA)
  set(flavour cuda${GAN_LIBTORCH_CUDA_MAJOR})
endif()
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME ${PROJECT_NAME}-${PROJECT_VERSION}-linux-x86_64-${flavour})
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};${PROJECT_NAME};program;/"
                                 "${PROJECT_BINARY_DIR};${PROJECT_NAME};libtorch;/")
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
