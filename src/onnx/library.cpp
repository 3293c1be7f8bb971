// Offers the operators to ONNX Runtime, once for each type of input.

#include <exception>
#include <memory>

#include "onnx/operators.hpp"
#include "onnx/options.hpp"

namespace hopsize::onnx {
namespace {

constexpr const char* kDomain = "hopsize";
constexpr int kDomainVersion = 1;
/// That of ONNX Runtime 1.17, the first to lend its threads.
constexpr std::uint32_t kApiVersion = 17;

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
  static constexpr Type kInteger = ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64;

  static const TypedOperator& of(Op op) { return *static_cast<const TypedOperator*>(op); }

  TypedOperator(const Operator& untyped, Type in, Type out)
      : OrtCustomOp{}, what(untyped), input(in), output(out) {
    version = kApiVersion;
    GetName = [](Op op) { return of(op).what.name; };
    GetStartVersion = GetEndVersion = [](Op) { return kDomainVersion; };
    GetExecutionProviderType = [](Op) -> const char* { return nullptr; };

    GetInputTypeCount = [](Op op) { return of(op).what.tensors + of(op).what.takes_integers; };
    GetInputType = [](Op op, std::size_t index) {
      return index < of(op).what.tensors ? of(op).input : kInteger;
    };
    GetInputCharacteristic = [](Op op, std::size_t index) {
      return index < of(op).what.tensors ? INPUT_OUTPUT_REQUIRED : INPUT_OUTPUT_OPTIONAL;
    };
    GetInputMemoryType = [](Op, std::size_t) { return OrtMemTypeDefault; };

    GetOutputTypeCount = [](Op op) { return std::size_t{1} + of(op).what.gives_counts; };
    GetOutputType = [](Op op, std::size_t index) { return index == 0 ? of(op).output : kInteger; };
    GetOutputCharacteristic = [](Op, std::size_t index) {
      return index == 0 ? INPUT_OUTPUT_REQUIRED : INPUT_OUTPUT_OPTIONAL;
    };

    CreateKernelV2 = [](Op op, const OrtApi*, const OrtKernelInfo* node, void** kernel) {
      return guarded([&] {
        detail::KeywordValues options = options_of(node);
        *kernel = std::make_unique<Kernel>(of(op).what.make(options)).release();
      });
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
    constexpr auto kFloat = ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT;
    constexpr auto kDouble = ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE;
    for (const Operator& untyped : operators()) {
      typed.emplace_back(untyped, kFloat, kFloat);
      typed.emplace_back(untyped, kDouble, kDouble);
      if (untyped.takes_pcm) {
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
