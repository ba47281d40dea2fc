#pragma once

#include <ATen/core/Tensor.h>

#include "weights/model.h"

namespace gan::directions {

/// The first `count` unit eigenvectors of a symmetric matrix, largest eigenvalue first, as the rows of a float64
/// tensor. Each has its largest entry positive, so that results repeat.
at::Tensor leading_eigenvectors(const at::Tensor& matrix, int64_t count);

/// SeFa's matrix, after Shen and Zhou, "Closed-Form Factorization of Latent Semantics in GANs" (2021): transpose(A) A
/// for the layers' style matrices stacked in A. For StyleGAN2 the layers are rosinality's, so that a direction has the
/// number that it has there: every convolution, and the first ToRGB. For StyleGAN3 they are all but the input.
at::Tensor style_gram_matrix(const weights::GeneratorModel& model);

}  // namespace gan::directions
