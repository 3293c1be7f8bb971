#include <algorithm>
#include <limits>
#include <utility>

#include "gpu/drivers/backends.hpp"
#include "gpu/drivers/webgpu/context.hpp"
#include "gpu/print/print.hpp"

namespace hopsize::gpu {
namespace webgpu {
namespace {

struct Adapter {
  Owned<WGPUAdapter> handle;
  std::string name;
  WGPUAdapterType type;
  std::uint32_t vendor = 0;
  std::uint32_t model = 0;
  WGPULimits limits = {};
};

WGPUInstance create_instance() {
  // Vulkan, Metal and DirectX 12. OpenGL would list each card a second time, and needs a display.
  WGPUInstanceExtras extras = {};
  extras.chain.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras);
  extras.backends = WGPUInstanceBackend_Primary;
  extras.flags = WGPUInstanceFlag_DiscardHalLabels;
  WGPUInstanceDescriptor descriptor = {};
  descriptor.nextInChain = &extras.chain;
  WGPUInstance instance = api().wgpuCreateInstance(&descriptor);
  if (instance == nullptr) {
    throw DeviceError("WebGPU could not start");
  }
  return instance;
}

/// Discrete cards first, CPUs last.
std::vector<Adapter> find_adapters() {
  const Api& wgpu = api();
  // Never released, which would unload the drivers.
  static WGPUInstance instance = create_instance();
  std::vector<WGPUAdapter> handles(wgpu.wgpuInstanceEnumerateAdapters(instance, nullptr, nullptr));
  if (!handles.empty()) {
    wgpu.wgpuInstanceEnumerateAdapters(instance, nullptr, handles.data());
  }
  std::vector<Adapter> adapters;
  for (WGPUAdapter handle : handles) {
    WGPUAdapterInfo info = {};
    wgpu.wgpuAdapterGetInfo(handle, &info);
    adapters.push_back({own(handle, wgpu.wgpuAdapterRelease), text_of(info.device),
                        info.adapterType, info.vendorID, info.deviceID});
    wgpu.wgpuAdapterGetLimits(handle, &adapters.back().limits);
    wgpu.wgpuAdapterInfoFreeMembers(info);
  }
  std::ranges::stable_sort(adapters, {}, &Adapter::type);
  return adapters;
}

Limits read_limits(const Adapter& adapter) {
  const WGPULimits& device = adapter.limits;
  const std::int64_t alignment = std::max<std::int64_t>(device.minStorageBufferOffsetAlignment, 16);
  const auto range = static_cast<std::int64_t>(std::min<std::uint64_t>(
      {device.maxStorageBufferBindingSize, device.maxBufferSize, std::uint64_t{4} << 30}));
  Limits limits = {.max_threads = static_cast<int>(std::min(
                       device.maxComputeInvocationsPerWorkgroup, device.maxComputeWorkgroupSizeX)),
                   .max_shared_bytes = static_cast<int>(device.maxComputeWorkgroupStorageSize),
                   .max_groups = std::min<std::int64_t>(device.maxComputeWorkgroupsPerDimension,
                                                        std::numeric_limits<std::int32_t>::max()),
                   .max_bindings = static_cast<int>(std::min(device.maxStorageBuffersPerShaderStage,
                                                             std::uint32_t{kMaxBindings})),
                   .max_binding_bytes = range / alignment * alignment,
                   .binding_alignment = static_cast<int>(alignment),
                   .short_code = adapter.type == WGPUAdapterType_CPU,
                   .cuts_loops = adapter.type == WGPUAdapterType_CPU};
  limits.recognize(adapter.vendor, adapter.model, /*queue_draws=*/true);
  return limits;
}

/// With the adapter's own limits, in place of the guaranteed minimum.
Owned<WGPUDevice> request_device(const Adapter& adapter) {
  struct Reply {
    WGPUDevice device = nullptr;
    std::string text;
  } reply;
  WGPUDeviceDescriptor descriptor = {};
  descriptor.requiredLimits = &adapter.limits;
  descriptor.uncapturedErrorCallbackInfo = error_handler();
  descriptor.deviceLostCallbackInfo.mode = WGPUCallbackMode_AllowSpontaneous;
  descriptor.deviceLostCallbackInfo.callback = [](const WGPUDevice* device,
                                                  WGPUDeviceLostReason /*reason*/,
                                                  WGPUStringView text, void* first, void* second) {
    error_handler().callback(device, WGPUErrorType_Unknown, text, first, second);
  };
  WGPURequestDeviceCallbackInfo done = {};
  done.mode = WGPUCallbackMode_AllowSpontaneous;
  done.userdata1 = &reply;
  done.callback = [](WGPURequestDeviceStatus /*status*/, WGPUDevice device, WGPUStringView text,
                     void* target, void* /*unused*/) {
    *static_cast<Reply*>(target) = {device, text_of(text)};
  };
  // wgpu-native replies before it returns.
  api().wgpuAdapterRequestDevice(adapter.handle.get(), &descriptor, done);
  if (reply.device == nullptr) {
    throw DeviceError("WebGPU could not open the device: " + reply.text);
  }
  return own(reply.device, api().wgpuDeviceRelease);
}

class WebGpuDriver final : public PooledDriver {
 public:
  WebGpuDriver(int index, const Adapter& adapter)
      : PooledDriver("webgpu:" + std::to_string(index), read_limits(adapter), api().process) {
    context_.device = request_device(adapter);
    context_.queue = own(wgpu_.wgpuDeviceGetQueue(device()), wgpu_.wgpuQueueRelease);
  }

  // wgpu-native hands out nothing compiled, so there is nothing for the disk cache.
  std::shared_ptr<const Program> compile(const ir::Kernel& kernel) override {
    wgpu_.process.check();
    auto result = std::make_shared<Pipeline>();
    const Owned<WGPUPipelineLayout> layout = create_layout(kernel, *result);
    const Owned<WGPUShaderModule> module = create_module(print(kernel, Language::wgsl, limits()));
    const std::string name = entry_point(kernel, Language::wgsl);
    WGPUComputePipelineDescriptor descriptor = {};
    descriptor.layout = layout.get();
    descriptor.compute.module = module.get();
    descriptor.compute.entryPoint = {name.data(), name.size()};
    result->pipeline = own(wgpu_.wgpuDeviceCreateComputePipeline(device(), &descriptor),
                           wgpu_.wgpuComputePipelineRelease);
    check("compile a kernel");
    return result;
  }

  std::unique_ptr<Queue> open_queue(void* /*stream*/) override {
    return webgpu::open_queue(*this, context_);
  }

 private:
  [[nodiscard]] WGPUDevice device() const { return context_.device.get(); }

  std::shared_ptr<void> create_buffer(std::int64_t bytes) override {
    return context_.allocate(bytes);
  }

  [[nodiscard]] Owned<WGPUShaderModule> create_module(const std::string& source) const {
    WGPUShaderSourceWGSL code = {};
    code.chain.sType = WGPUSType_ShaderSourceWGSL;
    code.code = {source.data(), source.size()};
    WGPUShaderModuleDescriptor descriptor = {};
    descriptor.nextInChain = &code.chain;
    // These are the kernels that the other APIs run unchecked, and the checks take a tenth longer.
    auto module = own(wgpu_.wgpuDeviceCreateShaderModuleTrusted(device(), &descriptor,
                                                                WGPUShaderRuntimeChecks_None),
                      wgpu_.wgpuShaderModuleRelease);
    check("compile a kernel");
    return module;
  }

  /// Also fills in what `pipeline` needs for binding. A derived layout would drop unused bindings.
  Owned<WGPUPipelineLayout> create_layout(const ir::Kernel& kernel, Pipeline& pipeline) const {
    std::vector<WGPUBindGroupLayoutEntry> entries;
    const auto add = [&](WGPUBufferBindingType type) {
      WGPUBindGroupLayoutEntry& entry = entries.emplace_back();
      entry.binding = entries.size() - 1;
      entry.visibility = WGPUShaderStage_Compute;
      entry.buffer.type = type;
    };
    for (const ir::Array* array : kernel.bindings()) {
      pipeline.read_only.push_back(array->is_read_only());
      add(array->is_read_only() ? WGPUBufferBindingType_ReadOnlyStorage
                                : WGPUBufferBindingType_Storage);
    }
    if (!kernel.parameters.empty()) {
      add(WGPUBufferBindingType_Uniform);
    }
    WGPUBindGroupLayoutDescriptor group = {};
    group.entryCount = entries.size();
    group.entries = entries.data();
    pipeline.layout = own(wgpu_.wgpuDeviceCreateBindGroupLayout(device(), &group),
                          wgpu_.wgpuBindGroupLayoutRelease);
    WGPUBindGroupLayout handle = pipeline.layout.get();
    WGPUPipelineLayoutDescriptor descriptor = {};
    descriptor.bindGroupLayoutCount = 1;
    descriptor.bindGroupLayouts = &handle;
    auto layout = own(wgpu_.wgpuDeviceCreatePipelineLayout(device(), &descriptor),
                      wgpu_.wgpuPipelineLayoutRelease);
    check("create a layout");
    return layout;
  }

  const Api& wgpu_ = api();
  Context context_;
};

}  // namespace
}  // namespace webgpu

std::vector<std::string> describe_webgpu_devices() {
  std::vector<std::string> descriptions;
  for (const webgpu::Adapter& adapter : webgpu::find_adapters()) {
    descriptions.push_back(adapter.name);
  }
  return descriptions;
}

std::shared_ptr<Driver> open_webgpu(int index) {
  return std::make_shared<webgpu::WebGpuDriver>(index, webgpu::find_adapters().at(index));
}

}  // namespace hopsize::gpu
