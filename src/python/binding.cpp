// Gives the model to Python as torch.classes.gan_generate.Model, which needs none of Python's headers.
#include <torch/custom_class.h>
#include <torch/library.h>

#include "python/loaded_model.h"

using gan::python::LoadedModel;

TORCH_LIBRARY(gan_generate, library) {
  library.class_<LoadedModel>("Model")
      .def(torch::init<const std::string&>())
      .def("sizes", &LoadedModel::sizes)
      .def("w_avg", &LoadedModel::w_avg)
      .def("mapping", &LoadedModel::mapping)
      .def("synthesis", &LoadedModel::synthesis)
      .def("render", &LoadedModel::render);
}
