#include "explore/explorer.h"

#include "base/mapped_file.h"
#include "base/text.h"
#include "hub/network.h"

namespace gan::embedded {
std::map<std::string_view, std::string_view> explore_page();
}  // namespace gan::embedded

namespace gan::explore {

Explorer::Explorer(const Job& job)
    : model_(hub::open_network(job.network)),
      renderer_(job, model_),
      queue_(renderer_),
      files_(job.files, renderer_.model_provenance()),
      pictures_(job, renderer_, queue_, files_),
      favourites_(files_.folder() / files_.name_for_model("favourites", ".json")),
      directions_(job, model_, renderer_, queue_, files_),
      projection_(job, model_, renderer_, queue_, files_) {}

Site Explorer::site() const {
  const models::GeneratorInfo& info = renderer_.info();
  const runtime::Target& target = renderer_.target();
  return {.token = "",
          .network = renderer_.model_provenance().at("model"),
          .device = target.device.str(),
          .device_name = target.device_name,
          .precision = target.precision(),
          .width = info.picture.width,
          .height = info.picture.height,
          .is_conditional = info.c_dim > 0};
}

Json Explorer::describe() const {
  const models::GeneratorInfo& info = renderer_.info();
  return {{"name", renderer_.model_provenance().at("model")},
          {"width", info.picture.width},
          {"height", info.picture.height},
          {"classes", info.c_dim},
          {"num_ws", info.num_ws},
          {"has_mean_latent", info.has_mean_latent},
          {"has_noise", info.has_noise},
          {"has_transform", info.has_transform},
          {"device", renderer_.target().device_name},
          {"directions", directions_.list()}};
}

Reply Explorer::saved(const std::string& name) const {
  return json_reply({{"name", name}, {"path", files_.path_of(name).string()}});
}

Routes Explorer::routes() {
  Routes routes;
  for (const auto& [name, bytes] : embedded::explore_page()) {
    routes[concat("GET ", name == "index.html" ? "" : name)] = {
        [reply = file_reply(name, std::string(bytes))](const Call&) { return reply; }};
  }
  routes["GET api/model"] = {[this](const Call&) { return json_reply(describe()); }};
  routes["GET api/saved"] = {[this](const Call& call) {
    const std::string name = call.text("name");
    const std::filesystem::path path = files_.path_of(name);
    if (path != files_.folder() / name) throw Refusal(Status::kNotFound, "that file is an input, and was not saved.");
    return file_reply(name, read_mapped(path, [](const Bytes& bytes) { return std::string(bytes.view); }));
  }};
  add_picture_routes(routes);
  add_favourite_routes(routes);
  add_search_routes(routes);
  return routes;
}

void Explorer::add_picture_routes(Routes& routes) {
  for (const media::Format format : {media::Format::kPng, media::Format::kJpeg, media::Format::kWebp}) {
    routes[concat("POST api/picture", media::extension(format))] = {
        [this, format](const Call& call) { return pictures_.draw(call, format); }};
  }
  routes["POST api/save-picture"] = {[this](const Call& call) { return saved(pictures_.save_picture(call.body)); }};
  routes["POST api/save-latent"] = {[this](const Call& call) { return saved(pictures_.save_latent(call.body)); }};
  routes["POST api/command"] = {[this](const Call& call) { return json_reply(pictures_.picture_command(call.body)); }};
  routes["POST api/loop-command"] = {[this](const Call& call) { return json_reply(pictures_.loop_command(call)); }};
}

void Explorer::add_favourite_routes(Routes& routes) {
  routes["GET api/favourites"] = {[this](const Call&) { return json_reply(favourites_.list()); }};
  routes["POST api/favourites"] = {
      [this](const Call& call) {
        const std::string latent = pictures_.save_latent(call.body);
        return json_reply(favourites_.add(
            latent, Json::parse(call.body, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true)));
      },
      Favourites::kLongestLine};
  routes["POST api/favourites/remove"] = {
      [this](const Call& call) { return json_reply(favourites_.remove(call.text("latent"))); }};
  routes["POST api/favourites/move"] = {[this](const Call& call) {
    return json_reply(favourites_.move(call.text("latent"), call.integer("place", 0, Favourites::kMost).value_or(0)));
  }};
}

void Explorer::add_search_routes(Routes& routes) {
  routes["POST api/directions"] = {[this](const Call& call) {
    using enum directions::Method;
    const std::string name = directions_.compute(call.chooses("method", "pca", "sefa") ? kSefa : kPca);
    return json_reply({{"name", name}, {"directions", directions_.list()}});
  }};
  routes["POST api/projection"] = {[this](const Call& call) {
                                     projection_.start(call);
                                     return json_reply(projection_.status());
                                   },
                                   LiveProjection::kLargestUpload};
  routes["POST api/projection/stop"] = {[this](const Call&) {
    projection_.stop();
    return json_reply(projection_.status());
  }};
  routes["GET api/projection"] = {[this](const Call&) { return json_reply(projection_.status()); }};
  routes["GET api/projection/target.jpg"] = {[this](const Call&) { return projection_.target(); }};
  routes["GET api/projection/picture.jpg"] = {[this](const Call&) { return projection_.preview(); }};
}

}  // namespace gan::explore
