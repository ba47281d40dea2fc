// Matrix products that pad their dimensions with zeros where that is faster. Tensor cores reach full speed only on rows
// that are multiples of 16 bytes, and whether padding pays depends on the shape and the card. So the first call with a
// shape times the plain and the padded form, copies included, and the padded one is kept if the plain one takes more
// than 1.1 times as long. That call synchronises; inside a CUDA graph's capture, an unknown shape takes the plain form.
// tuning::shared_tuner() holds the choices.
//
// Arguments, results and errors are those of ATen's operators of the same names. A call that needs a gradient is not
// padded.
#pragma once

#include <ATen/core/Tensor.h>

namespace gan::ops {

/// [M,K] * [K,N].
at::Tensor mm(const at::Tensor& a, const at::Tensor& b);

/// beta * addend + alpha * a * b. The addend broadcasts to [M,N].
at::Tensor addmm(const at::Tensor& addend, const at::Tensor& a, const at::Tensor& b, double beta = 1, double alpha = 1);

/// [B,M,K] * [B,K,N].
at::Tensor bmm(const at::Tensor& a, const at::Tensor& b);

}  // namespace gan::ops
