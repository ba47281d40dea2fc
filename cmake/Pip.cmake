# What scripts/configure.sh does for `make`, for a build that pip has started. It installs no package of the system's.
execute_process(COMMAND bash ${PROJECT_SOURCE_DIR}/scripts/packages.sh --check RESULT_VARIABLE status ERROR_VARIABLE advice)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "${advice}")
endif()

if(NOT LIBTORCH AND NOT DEFINED ENV{LIBTORCH})
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import importlib.util as u; print(u.find_spec('torch').origin)"
                  OUTPUT_VARIABLE torch_module OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  cmake_path(GET torch_module PARENT_PATH torch_folder)
  set(LIBTORCH ${torch_folder} CACHE PATH "" FORCE)
endif()

# pip would start more jobs than there is memory for.
execute_process(COMMAND bash -c "source scripts/common.sh && job_count" WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                OUTPUT_VARIABLE jobs OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set_property(GLOBAL PROPERTY JOB_POOLS compile=${jobs})
set(CMAKE_JOB_POOL_COMPILE compile)
