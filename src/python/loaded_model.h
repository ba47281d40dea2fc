#pragma once

#include <ATen/core/ivalue.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "pipelines/generate/request_checker.h"
#include "pipelines/generate/session.h"

namespace gan::python {

/// What the Python package's Generator calls. A network is built for each device and precision when it is first needed.
/// Any thread may call it, and it leaves the settings of the process's libtorch as they were.
class LoadedModel : public torch::CustomClassHolder {
 public:
  /// Takes what `--network` does.
  explicit LoadedModel(const std::string& network);

  /// The sizes, under the names of NVIDIA's attributes where it has them.
  c10::Dict<std::string, int64_t> sizes() const;
  std::optional<at::Tensor> w_avg() const;

  at::Tensor mapping(const at::Tensor& z, const std::optional<at::Tensor>& label, double psi,
                     std::optional<int64_t> cutoff);
  /// Random noise comes from libtorch's default random generator.
  at::Tensor synthesis(const at::Tensor& ws, const std::optional<at::Tensor>& transform, const std::string& noise_mode,
                       bool float32);
  /// The program's pictures of these seeds, as uint8 [N,H,W,C] on `device`.
  at::Tensor render(c10::Device device, const std::vector<int64_t>& seeds, double psi, std::optional<int64_t> cutoff,
                    std::optional<int64_t> label, const std::string& noise_mode, bool float32);

 private:
  /// A device's index, which is -1 for the CPU, and whether float32 was asked for.
  using Place = std::pair<c10::DeviceIndex, bool>;

  const models::Generator& generator_for(c10::Device device, bool float32);
  generate::GeneratorSession& session_for(c10::Device device, bool float32, int64_t pictures);

  weights::GeneratorModel model_;
  models::GeneratorInfo info_;
  generate::RequestChecker checker_;
  std::map<Place, std::shared_ptr<models::Generator>> generators_;
  std::map<Place, int> full_batches_;
  std::map<std::pair<Place, int>, generate::GeneratorSession> sessions_;  ///< one for each size of batch
};

}  // namespace gan::python
