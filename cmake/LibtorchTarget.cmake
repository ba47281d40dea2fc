# What both this build and the installed package do with a libtorch folder.

function(gan_libtorch_version result folder)
  file(STRINGS ${folder}/share/cmake/Torch/TorchConfigVersion.cmake line REGEX "^set\\(PACKAGE_VERSION \"")
  string(REGEX MATCH "[0-9][0-9.]+" version "${line}")
  set(${result} ${version} PARENT_SCOPE)
endfunction()

function(gan_add_torch_target folder)
  add_library(gan::torch INTERFACE IMPORTED)
  target_include_directories(gan::torch INTERFACE ${folder}/include ${folder}/include/torch/csrc/api/include)
  target_link_libraries(gan::torch INTERFACE ${folder}/lib/libtorch_cpu.so ${folder}/lib/libc10.so)
  # RPATH and not RUNPATH, so that another libtorch in LD_LIBRARY_PATH cannot take this one's place.
  target_link_options(gan::torch INTERFACE LINKER:--disable-new-dtags)
endfunction()
