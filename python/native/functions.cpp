// Loading a module's library, and calling what it exports.
#include <dlfcn.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <span>
#include <stdexcept>

#include "bindings.hpp"
#include "guarded_call.hpp"
#include "tilehost/device/exports.hpp"
#include "tilehost/device/image.hpp"
#include "tilehost/device/kernel.hpp"
#include "tilehost/device/stream.hpp"
#include "tilehost/numeric/formats.hpp"
#include "tilehost/tpc.hpp"

namespace tilehost::python {
namespace {

using device::Calling;
using device::ExportedFunction;
using device::ExportedType;

// A library stays loaded.
std::vector<ExportedFunction> load(const nb::bytes& file) {
  const int descriptor = device::memory_file({file.c_str(), file.size()});
  if (descriptor < 0) {
    PyErr_SetFromErrno(PyExc_OSError);
    throw nb::python_error();
  }
  void* library = device::open_library(descriptor);
  const void* table = library == nullptr ? nullptr : dlsym(library, "tilehost_exports");
  if (table == nullptr) throw std::runtime_error(dlerror());
  std::vector<ExportedFunction> functions;
  for (const auto* row = static_cast<const ExportedFunction*>(table); row->name != nullptr; ++row) {
    functions.push_back(*row);
  }
  return functions;
}

std::string_view spelling_of(const ExportedType& type) {
  const std::string_view words = type.spell();
  const std::size_t first = words.find("T = ") + 4;
  return words.substr(first, words.size() - 1 - first);
}

const char* kind_of(const ExportedType& type) {
  static constexpr const char* kNames[] = {"unsupported", "void", "bool", nullptr, "f64", "struct"};
  return type.kind == ExportedType::Kind::kElement ? name_of(type.element) : kNames[static_cast<int>(type.kind)];
}

// The report and the text of each finding, or None. A file's name need not be UTF-8, so they are bytes.
nb::object run(std::vector<Memory> arrays, const std::function<void()>& action) {
  Outcome outcome;
  {
    const nb::gil_scoped_release released;
    outcome = guarded_call(std::move(arrays), action);
  }
  if (outcome.interrupted) {
    if (PyErr_CheckSignals() == 0) PyErr_SetNone(PyExc_KeyboardInterrupt);
    throw nb::python_error();
  }
  if (outcome.report.empty()) return nb::none();
  nb::list texts;
  for (const std::string& text : outcome.texts) texts.append(nb::bytes(text.data(), text.size()));
  return nb::make_tuple(outcome.report, texts);
}

nb::tuple call(const ExportedFunction& function, std::int64_t blocks, const std::vector<nb::bytes>& values,
               std::vector<Memory> arrays) {
  struct alignas(64) Line {
    std::byte bytes[64];
  };
  const auto lines_of = [](std::size_t bytes) { return bytes / sizeof(Line) + 1; };
  const std::size_t result_size = function.types[0].size;
  std::size_t lines = lines_of(result_size);
  for (const nb::bytes& value : values) lines += lines_of(value.size());
  std::vector<Line> storage(lines);
  std::vector<void*> arguments;
  Line* free = storage.data() + lines_of(result_size);
  for (const nb::bytes& value : values) {
    arguments.push_back(std::memcpy(free, value.c_str(), value.size()));
    free += lines_of(value.size());
  }
  const nb::object found = run(std::move(arrays), [&] {
    std::optional<device::PendingLaunch> launch;
    if (function.calling == Calling::kOverBlocks) launch.emplace(blocks, device::kDefaultStream);
    function.call(arguments.data(), storage.data());
  });
  return nb::make_tuple(nb::bytes(storage.data(), result_size), found);
}

// Dimension 0 first.
tpc::Sizes sizes_of(const std::vector<std::uint32_t>& dims) {
  tpc::Sizes sizes;
  if (dims.size() > sizes.dims.size()) throw std::invalid_argument("TPC-C has at most 5 dimensions");
  for (const std::uint32_t size : dims) sizes.dims[sizes.rank++] = size;
  return sizes;
}

nb::object launch_tpc(const tpc::Kernel& kernel, const std::vector<std::uint32_t>& index_space,
                      const std::vector<Memory>& arrays,
                      const std::vector<std::pair<int, std::vector<std::uint32_t>>>& layouts,
                      const nb::bytes& scalars) {
  std::vector<tpc::Tensor> tensors;
  tensors.reserve(arrays.size());
  for (const auto& [element_bytes, dims] : layouts) {
    tensors.emplace_back(reinterpret_cast<void*>(arrays.at(tensors.size()).first), element_bytes, sizes_of(dims));
  }
  std::vector<std::uint32_t> words(scalars.size() / sizeof(std::uint32_t));
  std::copy_n(scalars.c_str(), std::span(words).size_bytes(), reinterpret_cast<char*>(words.data()));
  const tpc::Sizes members = sizes_of(index_space);
  // A TPC bounds its accesses by its tensors, and needs no allocation.
  return run({}, [&] { kernel.launch(members, tensors, words); });
}

// NumPy has no buffer format for the types of ml_dtypes, so none is asked for.
std::uintptr_t address_of(nb::handle array) {
  Py_buffer buffer;
  if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_STRIDES) != 0) throw nb::python_error();
  const auto address = reinterpret_cast<std::uintptr_t>(buffer.buf);
  PyBuffer_Release(&buffer);
  return address;
}

}  // namespace

void bind_functions(nb::module_& module) {
  nb::class_<ExportedType>(module, "Type")
      .def_prop_ro("spelling", spelling_of)
      .def_prop_ro("kind", kind_of)
      .def_ro("is_pointer", &ExportedType::is_pointer)
      .def_ro("is_const", &ExportedType::is_const)
      .def_ro("size", &ExportedType::size)
      .def("encode",
           [](const ExportedType& type, double value) { return encode(type.element, numeric::exact(value)); });

  nb::class_<ExportedFunction>(module, "Function")
      .def_prop_ro("name", [](const ExportedFunction& function) { return function.name; })
      .def_prop_ro("calling",
                   [](const ExportedFunction& function) {
                     static constexpr const char* kNames[] = {"plain", "blocks", "index space"};
                     return kNames[static_cast<int>(function.calling)];
                   })
      .def_prop_ro("types",
                   [](const ExportedFunction& function) {
                     const std::size_t count = function.types == nullptr ? 0 : function.parameter_count + 1;
                     return std::vector(function.types, function.types + count);
                   })
      .def("call", call);

  nb::class_<tpc::Kernel>(module, "TpcKernel").def("launch", launch_tpc);
  module.def("load_tpc", [](const nb::bytes& library) {
    const char* first = library.c_str();
    const std::size_t size = library.size();
    const nb::gil_scoped_release released;
    return tpc::Kernel::from_object(first, size);
  });
  module.def("load", load);
  module.def("address_of", address_of);
}

}  // namespace tilehost::python
