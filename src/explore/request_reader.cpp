#include "explore/request_reader.h"

#include "base/error.h"
#include "base/text.h"

namespace gan::explore {

generate::Request RequestReader::read(std::string_view line) {
  constexpr int64_t kLongestSide = 2048;
  std::unique_lock lock(mutex_);
  generate::JobLine parsed = job_.parse_line(line);
  lock.unlock();
  if (!parsed.error.empty()) throw UserError(parsed.error);
  if (!parsed.output.empty()) throw UserError("output: the server names the files that it saves. Leave this key out.");

  generate::Request& request = parsed.request;
  const generate::Finishing& finishing = request.settings.finishing;
  if (!finishing.upscaler.name.empty())
    throw UserError("upscaler: the server runs none. Add it to the copied command.");
  if (finishing.size && std::max(finishing.size->width, finishing.size->height) > kLongestSide) {
    throw UserError(concat("size: the server resizes to at most ", kLongestSide, " pixels a side."));
  }
  if (request.latents) look_up(request.latents->source);
  if (request.mix.w) look_up(*request.mix.w);
  if (request.direction) look_up(*request.direction);
  return std::move(request);
}

void RequestReader::look_up(generate::LatentSource& source) const {
  constexpr size_t kMostNames = 500;
  auto* const names = std::get_if<std::vector<std::filesystem::path>>(&source);
  if (names == nullptr) return;
  if (names->size() > kMostNames) throw UserError(concat("a request names at most ", kMostNames, " latents."));
  for (std::filesystem::path& name : *names) name = files_.path_of(name);
}

generate::Sample RequestReader::only_sample(const generate::Request& request) {
  const std::scoped_lock lock(mutex_);
  const generate::SampleList samples(request, model_, checker_, cache_);
  generate::check_one_picture(samples.size());
  return samples[0];
}

}  // namespace gan::explore
