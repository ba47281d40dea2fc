# What a job names before libtorch is needed: its seeds and its network.
add_library(gan_networks STATIC network.cpp seeds.cpp
  presets/filter_design.cpp presets/layer_plan.cpp presets/presets.cpp presets/random_weights.cpp
  presets/stylegan2_plan.cpp)
target_link_libraries(gan_networks PUBLIC gan_base gan_weights gan_weights_convert PRIVATE nlohmann_json::nlohmann_json)

gan_embed(gan_networks demo_model ${PROJECT_SOURCE_DIR}/assets/landscapes-256.safetensors)
gan_embed_json_folder(gan_networks presets ${PROJECT_SOURCE_DIR}/configs)
