# A project of its own, which scripts/fuzz.sh builds with Clang: the code that reads files, instrumented, and no torch.
cmake_minimum_required(VERSION 3.22)
project(gan-fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../../..)
include_directories(${root} ${root}/src)

set(instruments -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -fprofile-instr-generate)
add_compile_options(-O1 -gline-tables-only -fcoverage-mapping ${instruments})
add_compile_definitions(_GLIBCXX_ASSERTIONS FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
add_link_options(${instruments})

find_package(GTest REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
pkg_check_modules(LIBZIP REQUIRED IMPORTED_TARGET libzip)

set(GAN_UNITY OFF CACHE BOOL "")
include(${root}/cmake/Unity.cmake)
add_library(gan::torch INTERFACE IMPORTED)  # for the one library below that names it, which is not built
foreach(folder src/base src/checkpoint src/media src/weights weights_convert)
  add_subdirectory(${root}/${folder} ${folder} EXCLUDE_FROM_ALL)
endforeach()

add_executable(fuzz entry_points.cpp ../harnesses.cpp ../latent_seeds.cpp ../mutator.cpp ../pictures.cpp
  ../seeds.cpp ../../support/files.cpp)
set_source_files_properties(../latent_seeds.cpp ../seeds.cpp PROPERTIES COMPILE_OPTIONS "-O0;-fno-sanitize=all")
target_compile_definitions(fuzz PRIVATE GAN_SOURCE_DIR="${root}")
target_link_libraries(fuzz PRIVATE gan_media gan_weights_convert GTest::gmock PkgConfig::LIBZIP)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
