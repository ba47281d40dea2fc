# The target gan_ops_python stages ops/python and the built library in GAN_PYTHON_STAGE, a folder that `pip install`
# or PYTHONPATH takes. No Python is needed for that.
set(GAN_PYTHON_STAGE ${PROJECT_BINARY_DIR}/python)

function(gan_stage_python)
  set(source ${PROJECT_SOURCE_DIR}/ops/python)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/StagePython.cmake)
  file(GLOB modules CONFIGURE_DEPENDS ${source}/gan_ops/*.py)
  add_custom_command(OUTPUT ${GAN_PYTHON_STAGE}/version.txt
    COMMAND ${CMAKE_COMMAND} -DSOURCE=${source} -DSTAGE=${GAN_PYTHON_STAGE} -DLIBRARY=$<TARGET_FILE:gan_ops>
            -DVERSION=${PROJECT_VERSION} -DTORCH=${GAN_LIBTORCH_VERSION}
            -DCUDA=$<$<BOOL:${GAN_WITH_CUDA}>:${GAN_LIBTORCH_CUDA_MAJOR}> -P ${script}
    DEPENDS gan_ops ${modules} ${source}/pyproject.toml ${script}
    COMMENT "Staging the Python package" VERBATIM)
  add_custom_target(gan_ops_python ALL DEPENDS ${GAN_PYTHON_STAGE}/version.txt)
endfunction()
gan_stage_python()
