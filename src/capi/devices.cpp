// Devices and their buffers.

#include <algorithm>
#include <span>

#include "capi/boundary.hpp"
#include "capi/handles.hpp"
#include "hopsize/opencl.hpp"
#include "hopsize/vulkan.hpp"

using hopsize::capi::create;
using hopsize::capi::guarded;

namespace {

struct DeviceList {
  DeviceList() {
    for (const hopsize::DeviceInfo& device : texts) {
      entries.push_back({device.name.c_str(), device.description.c_str(), device.usable ? 1 : 0});
    }
  }

  std::vector<hopsize::DeviceInfo> texts = hopsize::devices();
  std::vector<hopsize_device_info> entries;
};

/// No bytes need no address.
template <class Byte, class Void>
std::span<Byte> bytes_at(Void* address, std::size_t count, const char* name) {
  return {static_cast<Byte*>(count == 0 ? address : hopsize::capi::not_null(address, name)), count};
}

}  // namespace

hopsize_status hopsize_devices(const hopsize_device_info** devices, int64_t* count) {
  return guarded([&] {
    static const DeviceList& list = *new DeviceList;
    *HOPSIZE_NOT_NULL(devices) = list.entries.data();
    *HOPSIZE_NOT_NULL(count) = std::ssize(list.entries);
  });
}

hopsize_status hopsize_device_create(const char* name, hopsize_device** device) {
  return create(device, [&] { return hopsize_device{hopsize::Device(HOPSIZE_NOT_NULL(name))}; });
}

hopsize_status hopsize_device_create_opencl(void* queue, hopsize_device** device) {
  return create(device, [&] {
    return hopsize_device{hopsize::opencl_device(static_cast<_cl_command_queue*>(queue))};
  });
}

hopsize_status hopsize_device_create_vulkan(void* vk_physical_device, void* vk_device,
                                            void* vk_queue, uint32_t queue_family,
                                            int32_t storage_buffer_16bit_access,
                                            hopsize_device** device) {
  return create(device, [&] {
    return hopsize_device{hopsize::vulkan_device(
        {.physical_device = static_cast<VkPhysicalDevice_T*>(vk_physical_device),
         .device = static_cast<VkDevice_T*>(vk_device),
         .queue = static_cast<VkQueue_T*>(vk_queue),
         .queue_family = queue_family,
         .storage_buffer_16bit_access = storage_buffer_16bit_access != 0})};
  });
}

void hopsize_device_destroy(hopsize_device* device) { delete device; }

hopsize_status hopsize_buffer_create(const hopsize_device* device, int32_t type,
                                     const int64_t shape[3], hopsize_buffer** buffer) {
  return create(buffer, [&] {
    const hopsize::Buffer made(hopsize::capi::device_of(device), hopsize::DataType{type},
                               {HOPSIZE_NOT_NULL(shape)[0], shape[1], shape[2]});
    const hopsize::View& view = made.view();
    return hopsize_buffer{made,
                          {.data = view.data,
                           .shape = {shape[0], shape[1], shape[2]},
                           .strides = {view.strides[0], view.strides[1], view.strides[2]},
                           .byte_offset = view.byte_offset,
                           .type = type,
                           .memory = static_cast<int32_t>(view.memory)}};
  });
}

void hopsize_buffer_destroy(hopsize_buffer* buffer) { delete buffer; }

const hopsize_array* hopsize_buffer_array(const hopsize_buffer* buffer) {
  return buffer ? &buffer->array : nullptr;
}

hopsize_status hopsize_buffer_upload(hopsize_buffer* buffer, const void* source, size_t bytes) {
  return guarded([&] {
    HOPSIZE_NOT_NULL(buffer)->buffer.upload(bytes_at<const std::byte>(source, bytes, "source"));
  });
}

hopsize_status hopsize_buffer_download(const hopsize_buffer* buffer, void* target, size_t bytes) {
  return guarded([&] {
    HOPSIZE_NOT_NULL(buffer)->buffer.download(bytes_at<std::byte>(target, bytes, "target"));
  });
}
