#pragma once

#include <string>
#include <utility>
#include <vector>

#include "checkpoint/checkpoint.h"
#include "weights/checks.h"
#include "weights/mapping.h"
#include "weights_convert/attributes.h"
#include "weights_convert/network.h"

namespace gan::convert {

// The values that NVIDIA's training scripts set.
inline constexpr double kUsualLrMultiplier = 0.01;
inline constexpr double kUsualConvClamp = 256;

/// Throws a ContentError unless the tensor has that many axes, none of them empty.
void require_axes(const std::string& name, const std::vector<int64_t>& shape, size_t axes);

/// Reads the modules that both StyleGAN families have, under NVIDIA's names: sizes from the tensors' shapes, and the
/// rest from the modules' attributes. Failures are ContentErrors.
class ModuleReader {
 public:
  /// The checkpoint and the network must outlive this object.
  ModuleReader(checkpoint::Checkpoint& checkpoint, const Network& network, weights::Shapes shapes)
      : checkpoint_(&checkpoint), network_(&network), shapes_(std::move(shapes)) {}

  const weights::Shapes& shapes() const { return shapes_; }
  bool has(const std::string& tensor) const { return shapes_.contains(tensor); }
  const std::vector<int64_t>& shape(const std::string& tensor, size_t axes) const;
  Attributes attributes(const std::string& module) const;

  /// Reads the mapping network. The arguments are the defaults for attributes that the file lacks.
  weights::Mapping read_mapping(double lr_multiplier, const std::string& activation) const;
  /// Throws unless `parent`'s affine layer is linear with the usual gains: the architectures can describe no other
  /// kind.
  void require_plain_affine(const std::string& parent) const;

 private:
  weights::DenseLayer read_dense(const std::string& module, double lr_multiplier, const std::string& activation) const;

  checkpoint::Checkpoint* checkpoint_;
  const Network* network_;
  weights::Shapes shapes_;
};

}  // namespace gan::convert
