# Installs the component `python`, which is what a wheel holds: gan_ops, and gan_generate with the program inside it.
if(SKBUILD AND NOT GAN_LIBTORCH_VERSION MATCHES "^2\\.11\\.")
  message(FATAL_ERROR "The wheel is for torch 2.11, but '${LIBTORCH}' is ${GAN_LIBTORCH_VERSION}. Unset LIBTORCH.")
endif()

function(gan_install_python)
  set(part COMPONENT python EXCLUDE_FROM_ALL)
  install(DIRECTORY ops/python/gan_ops src/python/gan_generate DESTINATION . ${part} PATTERN __pycache__ EXCLUDE)
  install(FILES ${GAN_BUILD_RECORD} DESTINATION gan_ops ${part})
  install(TARGETS gan_ops DESTINATION gan_ops ${part})
  install(TARGETS gan-generate gan_generate_python DESTINATION gan_generate ${part})

  # With no search path that leads to a libtorch, they can find only that of the Python that runs them.
  install(CODE [[
    set(site "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
    file(RPATH_REMOVE FILE "${site}/gan_ops/libgan_ops.so")
    foreach(file gan-generate libgan_generate.so)
      file(RPATH_SET FILE "${site}/gan_generate/${file}" NEW_RPATH "$ORIGIN/../gan_ops")
    endforeach()
  ]] ${part})
endfunction()
gan_install_python()
