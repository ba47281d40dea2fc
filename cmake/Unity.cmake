# A file that includes libtorch spends most of its compile time on libtorch's own templates. A precompiled header does
# not save that, since GCC instantiates them again for each file, so such files are compiled together in unity builds.
option(GAN_UNITY "Compile the files of a library together" ON)

# The files of such a target must not repeat a name in their anonymous namespaces.
function(gan_compile_together target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${GAN_UNITY} UNITY_BUILD_BATCH_SIZE 16)
endfunction()
