import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from manifest_host import UnavailableError

try:
    import vulkan as vk
except OSError as error:
    raise UnavailableError(str(error)) from None

STORAGE = vk.VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
COMPUTE = vk.VK_SHADER_STAGE_COMPUTE_BIT
BIND_POINT = vk.VK_PIPELINE_BIND_POINT_COMPUTE


class Buffer(NamedTuple):
    handle: object
    mapped: object


def compile_glsl(path):
    with tempfile.TemporaryDirectory() as folder:
        binary = Path(folder) / "kernel.spv"
        command = ["glslangValidator", "--quiet", "--target-env", "vulkan1.1", path, "-o", binary]
        subprocess.run(command, check=True)
        return binary.read_bytes()


class Device:
    """Frees nothing, since its process is short-lived."""

    def __init__(self):
        application = vk.VkApplicationInfo(apiVersion=vk.VK_MAKE_VERSION(1, 1, 0))
        try:
            instance = vk.vkCreateInstance(
                vk.VkInstanceCreateInfo(pApplicationInfo=application), None
            )
            hardware = vk.vkEnumeratePhysicalDevices(instance)[0]
        except (vk.VkError, IndexError) as error:
            raise UnavailableError(repr(error)) from None
        families = vk.vkGetPhysicalDeviceQueueFamilyProperties(hardware)
        family = next(i for i, f in enumerate(families) if f.queueFlags & vk.VK_QUEUE_COMPUTE_BIT)
        queue = vk.VkDeviceQueueCreateInfo(queueFamilyIndex=family, pQueuePriorities=[1])
        narrow = vk.VkPhysicalDevice16BitStorageFeatures(storageBuffer16BitAccess=True)
        self.device = vk.vkCreateDevice(
            hardware, vk.VkDeviceCreateInfo(pNext=narrow, pQueueCreateInfos=[queue]), None
        )
        self.queue = vk.vkGetDeviceQueue(self.device, family, 0)
        self.commands = self.create("CommandPool", queueFamilyIndex=family)
        self.memory = vk.vkGetPhysicalDeviceMemoryProperties(hardware)

    def create(self, kind, **fields):
        info = getattr(vk, f"Vk{kind}CreateInfo")(**fields)
        return getattr(vk, f"vkCreate{kind}")(self.device, info, None)

    def upload(self, contents):
        size = len(contents)
        handle = self.create("Buffer", size=size, usage=vk.VK_BUFFER_USAGE_STORAGE_BUFFER_BIT)
        needs = vk.vkGetBufferMemoryRequirements(self.device, handle)
        flags = vk.VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | vk.VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
        kind = next(
            i
            for i in range(self.memory.memoryTypeCount)
            if needs.memoryTypeBits >> i & 1
            and self.memory.memoryTypes[i].propertyFlags & flags == flags
        )
        info = vk.VkMemoryAllocateInfo(allocationSize=needs.size, memoryTypeIndex=kind)
        memory = vk.vkAllocateMemory(self.device, info, None)
        vk.vkBindBufferMemory(self.device, handle, memory, 0)
        mapped = vk.vkMapMemory(self.device, memory, 0, size, 0)
        mapped[:] = contents
        return Buffer(handle, mapped)

    def download(self, buffer):
        return bytes(buffer.mapped)

    def load(self, path, step, manifest):
        code = compile_glsl(path) if manifest["language"] == "glsl" else path.read_bytes()
        module = self.create("ShaderModule", codeSize=len(code), pCode=code)
        slots = [
            vk.VkDescriptorSetLayoutBinding(i, STORAGE, 1, COMPUTE)
            for i in range(len(step["bindings"]))
        ]
        set_layout = self.create("DescriptorSetLayout", pBindings=slots)
        constants = vk.VkPushConstantRange(COMPUTE, 0, 4 * len(step["parameters"]))
        layout = self.create(
            "PipelineLayout", pSetLayouts=[set_layout], pPushConstantRanges=[constants]
        )
        stage = vk.VkPipelineShaderStageCreateInfo(
            stage=COMPUTE, module=module, pName=step["entry_point"]
        )
        info = vk.VkComputePipelineCreateInfo(stage=stage, layout=layout)
        pipeline = vk.vkCreateComputePipelines(self.device, None, 1, [info], None)[0]

        def launch(groups, buffers, parameters):
            descriptors = self.describe(set_layout, buffers)
            commands = self.begin()
            vk.vkCmdBindPipeline(commands, BIND_POINT, pipeline)
            vk.vkCmdBindDescriptorSets(commands, BIND_POINT, layout, 0, 1, [descriptors], 0, None)
            words = vk.ffi.from_buffer(parameters)
            vk.vkCmdPushConstants(commands, layout, COMPUTE, 0, parameters.nbytes, words)
            vk.vkCmdDispatch(commands, groups, 1, 1)
            self.finish(commands)

        return launch

    def describe(self, set_layout, buffers):
        sizes = [vk.VkDescriptorPoolSize(STORAGE, len(buffers))]
        pool = self.create("DescriptorPool", maxSets=1, pPoolSizes=sizes)
        info = vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=[set_layout])
        descriptors = vk.vkAllocateDescriptorSets(self.device, info)[0]
        for index, buffer in enumerate(buffers):
            write = vk.VkWriteDescriptorSet(
                dstSet=descriptors,
                dstBinding=index,
                descriptorCount=1,
                descriptorType=STORAGE,
                pBufferInfo=[vk.VkDescriptorBufferInfo(buffer.handle, 0, len(buffer.mapped))],
            )
            vk.vkUpdateDescriptorSets(self.device, 1, [write], 0, None)
        return descriptors

    def begin(self):
        info = vk.VkCommandBufferAllocateInfo(commandPool=self.commands, commandBufferCount=1)
        commands = vk.vkAllocateCommandBuffers(self.device, info)[0]
        vk.vkBeginCommandBuffer(commands, vk.VkCommandBufferBeginInfo())
        return commands

    def finish(self, commands):
        barrier = vk.VkMemoryBarrier(
            srcAccessMask=vk.VK_ACCESS_SHADER_WRITE_BIT,
            dstAccessMask=vk.VK_ACCESS_MEMORY_READ_BIT | vk.VK_ACCESS_MEMORY_WRITE_BIT,
        )
        shader = vk.VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT
        later = shader | vk.VK_PIPELINE_STAGE_HOST_BIT
        vk.vkCmdPipelineBarrier(commands, shader, later, 0, 1, [barrier], 0, None, 0, None)
        vk.vkEndCommandBuffer(commands)
        vk.vkQueueSubmit(self.queue, 1, [vk.VkSubmitInfo(pCommandBuffers=[commands])], None)
        vk.vkQueueWaitIdle(self.queue)
