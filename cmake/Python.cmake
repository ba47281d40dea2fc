# The target gan_ops_python stages ops/python and the built library in GAN_PYTHON_STAGE, a folder that `pip install`
# or PYTHONPATH takes. No Python is needed for that.
set(GAN_PYTHON_STAGE ${PROJECT_BINARY_DIR}/python)

# The versions of torch and CUDA in this build, which the packages compare with the installed torch.
set(GAN_BUILD_RECORD ${PROJECT_BINARY_DIR}/package/build.json)
file(GENERATE OUTPUT ${GAN_BUILD_RECORD} CONTENT
  "{\"torch\": \"${GAN_LIBTORCH_VERSION}\", \"cuda\": \"$<$<BOOL:${GAN_WITH_CUDA}>:${GAN_LIBTORCH_CUDA_MAJOR}>\"}\n")

function(gan_stage_python)
  set(source ${PROJECT_SOURCE_DIR}/ops/python)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/StagePython.cmake)
  file(GLOB modules CONFIGURE_DEPENDS ${source}/gan_ops/*.py)
  add_custom_command(OUTPUT ${GAN_PYTHON_STAGE}/version.txt
    COMMAND ${CMAKE_COMMAND} -DSOURCE=${source} -DSTAGE=${GAN_PYTHON_STAGE} -DLIBRARY=$<TARGET_FILE:gan_ops>
            -DVERSION=${PROJECT_VERSION} -DRECORD=${GAN_BUILD_RECORD} -P ${script}
    DEPENDS gan_ops ${modules} ${source}/pyproject.toml ${GAN_BUILD_RECORD} ${script}
    COMMENT "Staging the Python package" VERBATIM)
  add_custom_target(gan_ops_python ALL DEPENDS ${GAN_PYTHON_STAGE}/version.txt)
endfunction()
gan_stage_python()
