add_library(gan_check STATIC cases.cpp check.cpp)
target_link_libraries(gan_check PRIVATE gan_hub gan_imaging gan_runtime)
gan_compile_together(gan_check)
