#include <algorithm>
#include <limits>
#include <utility>

#include "base/message.hpp"
#include "gpu/drivers/backends.hpp"
#include "gpu/drivers/disk_cache.hpp"
#include "gpu/drivers/opencl/queue.hpp"
#include "gpu/print/print.hpp"

namespace hopsize::gpu {
namespace opencl {
namespace {

using detail::message;

template <class Value>
Value info(cl_device_id device, cl_device_info name) {
  Value value = {};
  check(api().clGetDeviceInfo(device, name, sizeof value, &value, nullptr), "describe a device");
  return value;
}

std::string text_info(cl_device_id device, cl_device_info name) {
  std::size_t size = 0;
  check(api().clGetDeviceInfo(device, name, 0, nullptr, &size), "describe a device");
  std::vector<char> text(size + 1);
  check(api().clGetDeviceInfo(device, name, size, text.data(), nullptr), "describe a device");
  return text.data();
}

template <class Value>
Value queue_info(cl_command_queue queue, cl_command_queue_info name) {
  Value value = {};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers.
  check(api().clGetCommandQueueInfo(queue, name, sizeof value, &value, nullptr), "use the queue");
  return value;
}

bool is_gpu(cl_device_id device) {
  return (info<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
}

bool is_usable(cl_device_id device) {
  const std::string version = text_info(device, CL_DEVICE_VERSION);
  return info<cl_bool>(device, CL_DEVICE_AVAILABLE) != 0 &&
         info<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) != 0 &&
         !version.starts_with("OpenCL 1.0") && !version.starts_with("OpenCL 1.1");
}

/// GPUs first.
std::vector<cl_device_id> find_devices() {
  // Some drivers set themselves up at the first query, and not safely from two threads.
  const Api& cl = api();
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  cl_uint count = 0;
  const cl_int status = cl.clGetPlatformIDs(0, nullptr, &count);
  if (status == CL_PLATFORM_NOT_FOUND_KHR || (status == CL_SUCCESS && count == 0)) {
    throw DeviceError("no OpenCL driver is registered in /etc/OpenCL/vendors or OCL_ICD_VENDORS");
  }
  check(status, "list its drivers");
  std::vector<cl_platform_id> platforms(count);
  check(cl.clGetPlatformIDs(count, platforms.data(), nullptr), "list its drivers");
  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : platforms) {
    // A driver whose hardware is absent must not hide the others.
    if (cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) == CL_SUCCESS) {
      std::vector<cl_device_id> found(count);
      check(cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, found.data(), nullptr),
            "list its devices");
      std::ranges::copy_if(found, std::back_inserter(devices), is_usable);
    }
  }
  std::ranges::stable_partition(devices, is_gpu);
  return devices;
}

/// In a group of one dimension.
std::size_t max_threads(cl_device_id device) {
  std::vector<std::size_t> sizes(info<cl_uint>(device, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS));
  check(api().clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, std::span(sizes).size_bytes(),
                              sizes.data(), nullptr),
        "describe a device");
  return std::min(sizes.at(0), info<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE));
}

Limits read_limits(cl_device_id device) {
  const auto at_most = [](std::uint64_t value, std::int64_t bound) {
    return static_cast<std::int64_t>(std::min<std::uint64_t>(value, bound));
  };
  // CPU drivers report sizes far above what any kernel here is shaped for.
  Limits limits = {
      .max_threads = static_cast<int>(at_most(max_threads(device), 1024)),
      .max_shared_bytes =
          static_cast<int>(at_most(info<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE), 64 << 10)),
      .max_binding_bytes =
          at_most(info<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE), std::int64_t{4} << 30) /
          16 * 16,
      .binding_alignment = 16,
      .wide_access = true,
      .narrow_stores = true,
      .honors_nans = true,
      .short_code = !is_gpu(device)};
  // Many drivers count a launch's threads in 32 bits.
  limits.max_groups = std::numeric_limits<std::int32_t>::max() / limits.max_threads;
  if (text_info(device, CL_DEVICE_EXTENSIONS).find("cl_nv_device_attribute_query") !=
      std::string::npos) {
    limits.nvidia_architecture =
        static_cast<int>(10 * info<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                         info<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
    // NVIDIA's compiler puts a few bytes of its own before the kernel's arrays.
    limits.max_shared_bytes -= 16;
    limits.bounds_registers = true;
    limits.multiprocessor = nvidia_multiprocessor(limits.nvidia_architecture, 0);
  }
  limits.multiprocessor.count =
      static_cast<int>(info<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS));
  return limits;
}

/// Empty if the driver has none to give.
std::vector<std::byte> binary_of(cl_program program) {
  std::size_t size = 0;
  // This fails for a program in a context of several devices, which is then not cached.
  if (api().clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr) != 0) {
    return {};
  }
  std::vector<std::byte> binary(size);
  std::byte* start = binary.data();
  if (api().clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, &start, nullptr) != 0) {
    return {};
  }
  return binary;
}

class OpenClDriver final : public PooledDriver {
 public:
  OpenClDriver(std::string name, cl_device_id device, cl_command_queue queue)
      : PooledDriver(std::move(name), read_limits(device), api().process), device_(device) {
    auto* context = queue_info<cl_context>(queue, CL_QUEUE_CONTEXT);
    check(api().clRetainContext(context), "use the context");
    context_ = own(context, api().clReleaseContext);
    check(api().clRetainCommandQueue(queue), "use the queue");
    queue_ = own(queue, api().clReleaseCommandQueue);
  }

  ~OpenClDriver() override {
    // A CPU driver's threads crash if the process exits under them.
    if (api_.process.may_release()) {
      api_.clFinish(queue_.get());
    }
  }

  std::shared_ptr<const Program> compile(const ir::Kernel& kernel) override {
    const Owned<cl_program> program =
        build(print(kernel, Language::opencl, limits()), build_options(kernel));
    cl_int status = CL_SUCCESS;
    auto result = std::make_shared<Kernel>();
    result->kernel = own(
        api().clCreateKernel(program.get(), entry_point(kernel, Language::opencl).c_str(), &status),
        api().clReleaseKernel);
    check(status, "prepare a kernel");
    result->threads = kernel.threads;
    std::size_t allowed = 0;
    check(api().clGetKernelWorkGroupInfo(result->kernel.get(), device_, CL_KERNEL_WORK_GROUP_SIZE,
                                         sizeof allowed, &allowed, nullptr),
          "describe a kernel");
    // NVIDIA's driver understates this, and its compiler fits the registers to the group.
    if (allowed < result->threads && limits().nvidia_architecture == 0) {
      throw GroupTooLarge(kernel, static_cast<int>(allowed));
    }
    return result;
  }

  std::unique_ptr<Queue> open_queue(void* /*stream*/) override {
    return opencl::open_queue(*this, queue_.get());
  }

 private:
  std::shared_ptr<void> create_buffer(std::int64_t bytes) override {
    // NVIDIA's driver accepts any size here, and fails at the first use.
    const bool fits =
        std::cmp_less_equal(bytes, info<cl_ulong>(device_, CL_DEVICE_GLOBAL_MEM_SIZE));
    cl_int status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    cl_mem buffer =
        fits ? api().clCreateBuffer(context_.get(), CL_MEM_READ_WRITE, bytes, nullptr, &status)
             : nullptr;
    check(status, "allocate memory");
    return own(buffer, api().clReleaseMemObject);
  }

  [[nodiscard]] std::string build_options(const ir::Kernel& kernel) const {
    // Without -w some drivers write warnings to the host program's stderr.
    std::string options = "-cl-std=CL1.2 -w";
    if ((info<cl_device_fp_config>(device_, CL_DEVICE_SINGLE_FP_CONFIG) &
         CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {
      options += " -cl-fp32-correctly-rounded-divide-sqrt";
    }
    if (limits().nvidia_architecture > 0 && kernel.resident_groups > 0) {
      // A multiprocessor hands out its registers in eights to whole warps.
      const int threads = (kernel.threads + 31) / 32 * 32 * kernel.resident_groups;
      options += message(" -cl-nv-maxrregcount=",
                         std::clamp(limits().multiprocessor.registers / threads / 8 * 8, 32, 255));
    }
    return options;
  }

  [[nodiscard]] Owned<cl_program> build(const std::string& source,
                                        const std::string& options) const {
    // PoCL has a cache of its own, and would compile a second time to hand out a binary.
    if (!is_gpu(device_)) {
      return build_source(source, options);
    }
    const std::string key =
        message(text_info(device_, CL_DEVICE_NAME), "\n", text_info(device_, CL_DEVICE_VERSION),
                "\n", text_info(device_, CL_DRIVER_VERSION), "\n", options, "\n", source);
    const DiskCache cache;
    Owned<cl_program> program = build_binary(cache.find(key), options);
    if (!program) {
      program = build_source(source, options);
      cache.store(key, binary_of(program.get()));
    }
    return program;
  }

  /// Null if the driver refuses it.
  [[nodiscard]] Owned<cl_program> build_binary(const std::vector<std::byte>& binary,
                                               const std::string& options) const {
    if (binary.empty()) {
      return nullptr;
    }
    const auto* start = reinterpret_cast<const unsigned char*>(binary.data());
    const std::size_t size = binary.size();
    const Owned<cl_program> program =
        own(api().clCreateProgramWithBinary(context_.get(), 1, &device_, &size, &start, nullptr,
                                            nullptr),
            api().clReleaseProgram);
    return program && try_build(program.get(), options) == CL_SUCCESS ? program : nullptr;
  }

  [[nodiscard]] Owned<cl_program> build_source(const std::string& source,
                                               const std::string& options) const {
    const char* text = source.c_str();
    cl_int status = CL_SUCCESS;
    Owned<cl_program> program =
        own(api().clCreateProgramWithSource(context_.get(), 1, &text, nullptr, &status),
            api().clReleaseProgram);
    check(status, "take a kernel's source");
    status = try_build(program.get(), options);
    if (status != CL_SUCCESS) {
      std::size_t size = 0;
      api().clGetProgramBuildInfo(program.get(), device_, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
      std::vector<char> log(size + 1);
      api().clGetProgramBuildInfo(program.get(), device_, CL_PROGRAM_BUILD_LOG, size, log.data(),
                                  nullptr);
      throw DeviceError(message("OpenCL could not compile a kernel (", status, "):\n", log.data()));
    }
    return program;
  }

  cl_int try_build(cl_program program, const std::string& options) const {
    return api().clBuildProgram(program, 1, &device_, options.c_str(), nullptr, nullptr);
  }

  const Api& api_ = api();
  cl_device_id device_;
  Owned<cl_context> context_;
  Owned<cl_command_queue> queue_;
};

}  // namespace
}  // namespace opencl

std::vector<std::string> describe_opencl_devices() {
  std::vector<std::string> descriptions;
  for (cl_device_id device : opencl::find_devices()) {
    descriptions.push_back(opencl::text_info(device, CL_DEVICE_NAME));
  }
  return descriptions;
}

std::shared_ptr<Driver> open_opencl(int index) {
  const opencl::Api& cl = opencl::api();
  cl_device_id device = opencl::find_devices().at(index);
  cl_int status = CL_SUCCESS;
  const auto context = opencl::own(
      cl.clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status), cl.clReleaseContext);
  opencl::check(status, "open the device");
  const auto queue = opencl::own(cl.clCreateCommandQueue(context.get(), device, 0, &status),
                                 cl.clReleaseCommandQueue);
  opencl::check(status, "create a queue");
  return std::make_shared<opencl::OpenClDriver>("opencl:" + std::to_string(index), device,
                                                queue.get());
}

std::shared_ptr<Driver> adopt_opencl(cl_command_queue queue) {
  detail::require(queue != nullptr, "the OpenCL queue is null");
  const auto properties =
      opencl::queue_info<cl_command_queue_properties>(queue, CL_QUEUE_PROPERTIES);
  detail::require((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0,
                  "the OpenCL queue runs out of order, and hopsize needs one that runs in order");
  return std::make_shared<opencl::OpenClDriver>(
      "opencl:host", opencl::queue_info<cl_device_id>(queue, CL_QUEUE_DEVICE), queue);
}

}  // namespace hopsize::gpu
