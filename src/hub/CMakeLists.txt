find_package(CURL 7.64 REQUIRED)

add_library(gan_hub STATIC
  cache.cpp catalogue.cpp download.cpp fixed_weights.cpp http.cpp network.cpp settings.cpp url.cpp verify.cpp
  presets/filter_design.cpp presets/layer_plan.cpp presets/presets.cpp presets/random_weights.cpp
  presets/stylegan2_plan.cpp)
target_link_libraries(gan_hub PUBLIC gan_weights_convert PRIVATE nlohmann_json::nlohmann_json CURL::libcurl)
gan_compile_together(gan_hub)

gan_embed_json_folder(gan_hub catalogue ${PROJECT_SOURCE_DIR}/configs/catalogue)
gan_embed_json_folder(gan_hub presets ${PROJECT_SOURCE_DIR}/configs)
gan_embed(gan_hub demo_model ${PROJECT_SOURCE_DIR}/assets/landscapes-256.safetensors)
