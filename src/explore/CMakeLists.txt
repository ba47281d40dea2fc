pkg_check_modules(HTTPLIB REQUIRED IMPORTED_TARGET cpp-httplib)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(gan_explore STATIC ${sources})
target_link_libraries(gan_explore PUBLIC gan_jobs
  PRIVATE PkgConfig::HTTPLIB gan_directions gan_generate gan_hub gan_imaging gan_media gan_models gan_project gan_restore
    gan_runtime)
target_compile_options(gan_explore PRIVATE -O0) # Its time goes on the libraries that it calls.
gan_compile_together(gan_explore)

add_library(gan_explore_page STATIC)
gan_embed_folder(gan_explore_page explore_page ${CMAKE_CURRENT_SOURCE_DIR}/page)
set_target_properties(gan_explore_page PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(gan_explore PRIVATE gan_explore_page)
