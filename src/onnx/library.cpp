// Offers the operators to ONNX Runtime, once for each type of input.

#include <exception>
#include <memory>

#include "onnx/options.hpp"

namespace hopsize::onnx {
namespace {

constexpr const char* kDomain = "hopsize";
constexpr int kDomainVersion = 1;
/// That of ONNX Runtime 1.17, the first to lend its threads.
constexpr std::uint32_t kApiVersion = 17;
constexpr auto kFloat = ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT;
constexpr auto kDouble = ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE;
constexpr auto kInteger = ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64;

OrtStatus* guarded(const auto& body) noexcept {
  try {
    body();
    return nullptr;
  } catch (const std::invalid_argument& error) {
    return api->CreateStatus(ORT_INVALID_ARGUMENT, error.what());
  } catch (const std::exception& error) {
    return api->CreateStatus(ORT_FAIL, error.what());
  }
}

struct TypedOperator : OrtCustomOp {
  using Op = const OrtCustomOp*;
  using Type = ONNXTensorElementDataType;

  static const TypedOperator& of(Op op) { return *static_cast<const TypedOperator*>(op); }

  TypedOperator(const Operator& untyped, Type in, Type out)
      : OrtCustomOp{}, what(untyped), input(in), output(out) {
    version = kApiVersion;
    GetName = [](Op op) { return of(op).what.name; };
    GetStartVersion = GetEndVersion = [](Op) { return kDomainVersion; };
    GetExecutionProviderType = [](Op) -> const char* { return nullptr; };

    GetInputTypeCount = [](Op op) { return of(op).what.first_table() + of(op).what.tables.size(); };
    GetInputType = [](Op op, std::size_t index) {
      const Operator& own = of(op).what;
      return index < own.tensors ? of(op).input : index < own.first_table() ? kInteger : kDouble;
    };
    GetInputCharacteristic = [](Op op, std::size_t index) {
      return index < of(op).what.tensors ? INPUT_OUTPUT_REQUIRED : INPUT_OUTPUT_OPTIONAL;
    };
    GetInputMemoryType = [](Op, std::size_t) { return OrtMemTypeDefault; };

    GetOutputTypeCount = [](Op) { return std::size_t{1}; };
    GetOutputType = [](Op op, std::size_t) { return of(op).output; };
    GetOutputCharacteristic = [](Op, std::size_t) { return INPUT_OUTPUT_REQUIRED; };

    CreateKernelV2 = [](Op op, const OrtApi*, const OrtKernelInfo* node, void** kernel) {
      return guarded(
          [&] { *kernel = std::make_unique<Kernel>(kernel_of(of(op).what, node)).release(); });
    };
    KernelComputeV2 = [](void* kernel, OrtKernelContext* context) {
      return guarded([&] { (*static_cast<Kernel*>(kernel))(Call(context)); });
    };
    KernelDestroy = [](void* kernel) { delete static_cast<Kernel*>(kernel); };
  }

  const Operator& what;
  Type input;
  Type output;
};

/// Sessions keep pointers into it.
struct Domain {
  explicit Domain(const OrtApi* runtime) {
    api = runtime;
    for (const Operator& untyped : operators()) {
      if (untyped.types == Types::integers) {
        typed.emplace_back(untyped, kInteger, kInteger);
        continue;
      }
      typed.emplace_back(untyped, kFloat, kFloat);
      typed.emplace_back(untyped, kDouble, kDouble);
      if (untyped.types == Types::floats_or_pcm) {
        typed.emplace_back(untyped, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT16, kFloat);
      }
    }
    check(api->CreateCustomOpDomain(kDomain, &handle));
    for (const TypedOperator& op : typed) {
      check(api->CustomOpDomain_Add(handle, &op));
    }
  }

  std::vector<TypedOperator> typed;
  OrtCustomOpDomain* handle = nullptr;
};

}  // namespace
}  // namespace hopsize::onnx

extern "C"
#if defined(__GNUC__) && !defined(_WIN32)
    __attribute__((visibility("default")))
#endif
    OrtStatus* ORT_API_CALL
    RegisterCustomOps(OrtSessionOptions* options, const OrtApiBase* base) {
  using namespace hopsize::onnx;
  const OrtApi* runtime = base->GetApi(kApiVersion);
  if (runtime == nullptr) {
    return base->GetApi(1)->CreateStatus(ORT_FAIL, "hopsize needs ONNX Runtime 1.17 or newer");
  }
  return guarded([&] {
    static const Domain domain(runtime);
    check(api->AddCustomOpDomain(options, domain.handle));
  });
}
