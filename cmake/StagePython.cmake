# The build step of Python.cmake.
file(REMOVE_RECURSE ${STAGE})
file(COPY ${SOURCE}/pyproject.toml ${SOURCE}/gan_ops DESTINATION ${STAGE} PATTERN __pycache__ EXCLUDE)

# Without a search path, the only libtorch that the library can find is the one that Python has loaded.
file(COPY_FILE ${LIBRARY} ${STAGE}/gan_ops/libgan_ops.so)
file(RPATH_REMOVE FILE ${STAGE}/gan_ops/libgan_ops.so)

file(COPY ${RECORD} DESTINATION ${STAGE}/gan_ops)
file(WRITE ${STAGE}/version.txt "${VERSION}\n")
