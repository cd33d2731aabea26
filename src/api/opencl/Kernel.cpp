#include "api/opencl/Kernel.h"

#include "api/opencl/Refuse.h"
#include "api/opencl/Sampler.h"
#include "ir/UntypedParameters.h"
#include "runtime/Images.h"

#include <cstring>

namespace picket::opencl {
namespace {

bool sameParameters(const ir::Signature &first, const ir::Signature &second) {
  return std::ranges::equal(first.parameters, second.parameters, [](const auto &a, const auto &b) {
    return a.kind == b.kind && a.size == b.size && a.baseTypeName == b.baseTypeName;
  });
}

bool isDefinedAlike(const Program::Executables &executables, const ir::Signature &signature) {
  return std::ranges::all_of(executables, [&](const auto &entry) {
    const ir::Signature *other = entry.second.module().findKernel(signature.name);
    return other && sameParameters(signature, *other);
  });
}

/// A kernel from C++ or CUDA also answers to its name in the source, unless that is overloaded.
const ir::Signature *findByName(const ir::KernelModule &module, const std::string &name) {
  std::vector<const ir::Signature *> matches = module.kernelsKnownAs(name);
  return matches.size() == 1 ? matches.front() : nullptr;
}

/// A CUDA launch may ask for dynamic shared memory whether or not its kernel uses any.
bool takesDynamicLocal(const Kernel &kernel) {
  return kernel.signature().usesDynamicLocal || ir::isForCuda(kernel.signature().language);
}

template <class Handle>
Handle handleAt(const void *value) {
  Handle handle = nullptr;
  if (value)
    std::memcpy(static_cast<void *>(&handle), value, sizeof(void *));
  return handle;
}

Kernel::Argument readSampler(const Kernel &kernel, const ir::Parameter &parameter, const void *value) {
  auto *handle = handleAt<cl_sampler>(value);
  if (!Sampler::exists(handle))
    refuse(CL_INVALID_SAMPLER, "the value for '{0}' is not a sampler", parameter.name);
  const Sampler &sampler = checked<Sampler>(handle);
  require(sampler.context == kernel.context, CL_INVALID_SAMPLER, "the sampler is of another context");
  return runtime::samplerArgument(sampler.bits);
}

Kernel::Argument readImage(const Kernel &kernel, const std::string &name, const ir::ImageParameter &wanted,
                           const void *value) {
  require(value, CL_INVALID_ARG_VALUE, "the value is null");
  auto *handle = handleAt<cl_mem>(value);
  if (!Memory::exists(handle))
    refuse(CL_INVALID_MEM_OBJECT, "the value for '{0}' is not an image", name);
  Memory &memory = asImage(checked<Memory>(handle));
  require(memory.context == kernel.context, CL_INVALID_MEM_OBJECT, "the image is of another context");
  const Image &image = *memory.image;
  if (image.shape != wanted.shape)
    refuse(CL_INVALID_ARG_VALUE, "'{0}' is an {1}, but its value is a {2}", name, ir::typeNameOf(wanted),
           image.describe());
  if (wanted.isDepth && image.format.image_channel_order != CL_DEPTH)
    refuse(CL_INVALID_MEM_OBJECT, "'{0}' is an {1}, but its value's format is ({2})", name,
           ir::typeNameOf(wanted), nameOf(image.format));
  if (wanted.access != ir::ImageAccess::ReadOnly && (memory.flags & CL_MEM_READ_ONLY))
    refuse(CL_INVALID_ARG_VALUE, "'{0}' is {1}, but the image is CL_MEM_READ_ONLY", name,
           ir::qualifierOf(wanted.access));
  if (wanted.access != ir::ImageAccess::WriteOnly && (memory.flags & CL_MEM_WRITE_ONLY))
    refuse(CL_INVALID_ARG_VALUE, "'{0}' is {1}, but the image is CL_MEM_WRITE_ONLY", name,
           ir::qualifierOf(wanted.access));
  return Kernel::HeldImage{memory.weak_from_this(), wanted.access};
}

Kernel::Argument readArgument(const Kernel &kernel, const ir::Parameter &parameter, size_t size,
                              const void *value) {
  if (parameter.kind == ir::ParameterKind::LocalPointer) {
    require(!value, CL_INVALID_ARG_VALUE, "local memory has a size, but no value");
    require(size > 0, CL_INVALID_ARG_SIZE, "the size of local memory is zero");
    return runtime::LocalArgument{size};
  }
  if (size != parameter.size)
    throw ApiError(CL_INVALID_ARG_SIZE, "'" + parameter.name + "' has " + std::to_string(parameter.size) +
                                            " bytes, not " + std::to_string(size));
  if (ir::isSampler(parameter))
    return readSampler(kernel, parameter, value);
  if (std::optional<ir::ImageParameter> image = ir::asImage(parameter))
    return readImage(kernel, parameter.name, *image, value);
  bool mayTakeBuffer = ir::mayTakeBuffer(kernel.signature(), parameter);
  cl_mem handle =
      parameter.kind != ir::ParameterKind::Value || mayTakeBuffer ? handleAt<cl_mem>(value) : nullptr;
  if (parameter.kind == ir::ParameterKind::Value && !(mayTakeBuffer && (!value || Memory::exists(handle)))) {
    require(value, CL_INVALID_ARG_VALUE, "the value is null");
    return runtime::ValueArgument{.bytes = std::string(static_cast<const char *>(value), size)};
  }
  if (!handle)
    return runtime::PointerArgument{};
  require(Memory::exists(handle), CL_INVALID_MEM_OBJECT, "the value is not a buffer");
  Memory &memory = asBuffer(checked<Memory>(handle));
  require(memory.context == kernel.context, CL_INVALID_MEM_OBJECT, "the buffer is of another context");
  return memory.weak_from_this();
}

void setPointer(Kernel &kernel, cl_uint index, const void *pointer) {
  const ir::Parameter &parameter = kernel.parameter(index);
  require(parameter.kind == ir::ParameterKind::GlobalPointer ||
              parameter.kind == ir::ParameterKind::ConstantPointer ||
              ir::mayTakeBuffer(kernel.signature(), parameter),
          CL_INVALID_ARG_VALUE, "the parameter is not a global or constant pointer");
  kernel.setArgument(index, runtime::PointerArgument{runtime::addressOf(pointer)});
}

} // namespace

Kernel::Kernel(Program &program, const std::string &name)
    : context(program.context), program(program.shared_from_this()), executables(program.executables()) {
  const ir::Signature *found = nullptr;
  for (const auto &[device, executable] : *executables)
    found = found ? found : findByName(executable.module(), name);
  if (!found)
    throw ApiError(CL_INVALID_KERNEL_NAME, "the program has no kernel '" + name + "'");
  require(isDefinedAlike(*executables, *found), CL_INVALID_KERNEL_DEFINITION,
          "the kernel's parameters differ between devices");
  for (const auto &[device, executable] : *executables)
    code.emplace(device, executable.kernel(found->name));
  arguments.resize(found->parameters.size());
}

std::shared_ptr<Kernel> Kernel::clone() const {
  auto copy = std::make_shared<Kernel>(*program, signature().name);
  std::lock_guard lock(mutex);
  copy->arguments = arguments;
  copy->indirect = indirect;
  copy->dynamicLocalBytes = dynamicLocalBytes.load();
  return copy;
}

const ir::Parameter &Kernel::parameter(cl_uint index) const {
  require(index < signature().parameters.size(), CL_INVALID_ARG_INDEX, "the kernel has fewer parameters");
  return signature().parameters[index];
}

const runtime::Kernel &Kernel::on(const Device &device) const {
  auto found = code.find(&device);
  require(found != code.end(), CL_INVALID_PROGRAM_EXECUTABLE, "the program was not built for the device");
  return found->second;
}

const runtime::Kernel &Kernel::on(cl_device_id device) const {
  auto found = !device && code.size() == 1 ? code.begin() : code.find(&checked<Device>(device));
  require(found != code.end(), CL_INVALID_DEVICE, "the program was not built for the device");
  return found->second;
}

void Kernel::setArgument(cl_uint index, Argument argument) {
  std::lock_guard lock(mutex);
  arguments[index] = std::move(argument);
}

std::vector<runtime::KernelArgument> Kernel::currentArguments() const {
  std::lock_guard lock(mutex);
  std::vector<runtime::KernelArgument> current(arguments.size());
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (const auto *plain = std::get_if<runtime::KernelArgument>(&arguments[index])) {
      current[index] = *plain;
    } else if (const auto *held = std::get_if<HeldImage>(&arguments[index])) {
      if (std::shared_ptr<Memory> memory = held->memory.lock())
        current[index] = runtime::imageArgument(memory->image->descriptor(), memory->range(), held->access);
    } else if (std::shared_ptr<Memory> memory = std::get<std::weak_ptr<Memory>>(arguments[index]).lock()) {
      bool onlyRead =
          (memory->flags & CL_MEM_READ_ONLY) || parameter(index).kind == ir::ParameterKind::ConstantPointer;
      runtime::AccessMode mode = memory->flags & CL_MEM_READ_ONLY    ? runtime::AccessMode::ReadOnly
                                 : memory->flags & CL_MEM_WRITE_ONLY ? runtime::AccessMode::WriteOnly
                                                                     : runtime::AccessMode::ReadWrite;
      current[index] = runtime::BufferArgument{
          memory->range(), onlyRead ? runtime::Access::Read : runtime::Access::Write, mode};
    }
  }
  return current;
}

void Kernel::setIndirectPointers(std::span<const void *const> pointers) {
  std::lock_guard lock(mutex);
  indirect.pointers.clear();
  std::ranges::transform(pointers, std::back_inserter(indirect.pointers), runtime::addressOf);
}

void Kernel::setIndirectAccess(runtime::Allocations::Kind kind, bool isAllowed) {
  std::lock_guard lock(mutex);
  unsigned bit = PointerUse::bitOf(kind);
  indirect.indirectKinds = (indirect.indirectKinds & ~bit) | (isAllowed ? bit : 0);
}

PointerUse Kernel::currentUse() const {
  std::lock_guard lock(mutex);
  PointerUse use = indirect;
  for (const Argument &argument : arguments)
    if (const auto *pointer =
            std::get_if<runtime::PointerArgument>(std::get_if<runtime::KernelArgument>(&argument));
        pointer && pointer->address)
      use.pointers.push_back(pointer->address);
  return use;
}

} // namespace picket::opencl

using namespace picket;
using namespace picket::opencl;

cl_kernel clCreateKernel(cl_program handle, const char *name, cl_int *statusOut) {
  return guarded(statusOut, [&] {
    Program &program = checked<Program>(handle);
    require(name, CL_INVALID_VALUE, "the name is null");
    return create<Kernel>(program, name);
  });
}

cl_int clCreateKernelsInProgram(cl_program handle, cl_uint capacity, cl_kernel *kernelsOut,
                                cl_uint *countOut) {
  return guarded([&] {
    Program &program = checked<Program>(handle);
    std::shared_ptr<const Program::Executables> executables = program.executables();
    std::vector<std::string> names;
    for (const ir::Signature &signature : executables->begin()->second.module().kernels())
      if (isDefinedAlike(*executables, signature))
        names.push_back(signature.name);
    if (kernelsOut) {
      require(capacity >= names.size(), CL_INVALID_VALUE, "there is not room for all the kernels");
      std::vector<std::shared_ptr<Kernel>> kernels(names.size()); // All of them, or none.
      std::ranges::transform(names, kernels.begin(), [&](const std::string &name) {
        return std::make_shared<Kernel>(program, name);
      });
      std::ranges::transform(kernels, kernelsOut, &Kernel::retain);
    }
    if (countOut)
      *countOut = names.size();
  });
}

cl_kernel clCloneKernel(cl_kernel kernel, cl_int *statusOut) {
  return guarded(statusOut, [&] { return checked<Kernel>(kernel).clone()->retain(); });
}

cl_int clRetainKernel(cl_kernel kernel) {
  return guarded([&] { checked<Kernel>(kernel).retain(); });
}

cl_int clReleaseKernel(cl_kernel kernel) {
  return guarded([&] { checked<Kernel>(kernel).release(); });
}

cl_int clSetKernelArg(cl_kernel handle, cl_uint index, size_t size, const void *value) {
  return guarded([&] {
    Kernel &kernel = checked<Kernel>(handle);
    if (index == kernel.signature().parameters.size() && !value && takesDynamicLocal(kernel))
      kernel.dynamicLocalBytes = size;
    else
      kernel.setArgument(index, readArgument(kernel, kernel.parameter(index), size, value));
  });
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void *pointer) {
  return guarded([&] { setPointer(checked<Kernel>(kernel), index, pointer); });
}

cl_int clSetKernelArgMemPointerINTEL(cl_kernel kernel, cl_uint index, const void *pointer) {
  return guarded([&] { setPointer(checked<Kernel>(kernel), index, pointer); });
}

// Kernels can reach all of a context's shared memory, so these settings matter only to a free.
cl_int clSetKernelExecInfo(cl_kernel handle, cl_kernel_exec_info name, size_t size, const void *value) {
  return guarded([&] {
    using Kind = runtime::Allocations::Kind;
    Kernel &kernel = checked<Kernel>(handle);
    auto flag = [&] {
      require(value && size == sizeof(cl_bool), CL_INVALID_VALUE, "the setting takes a cl_bool");
      return *static_cast<const cl_bool *>(value) != CL_FALSE;
    };
    auto pointers = [&] {
      require((value || size == 0) && size % sizeof(void *) == 0, CL_INVALID_VALUE,
              "the setting takes a list of pointers");
      return std::span(static_cast<const void *const *>(value), size / sizeof(void *));
    };
    switch (name) {
    case CL_KERNEL_EXEC_INFO_SVM_PTRS: pointers(); return;
    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
      return require(!flag(), CL_INVALID_OPERATION, "Picket has no fine-grained sharing");
    case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL: return kernel.setIndirectPointers(pointers());
    case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
      return kernel.setIndirectAccess(Kind::Pinned, flag());
    case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
      return kernel.setIndirectAccess(Kind::Device, flag());
    case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
      return kernel.setIndirectAccess(Kind::Shared, flag());
    default: throw ApiError(CL_INVALID_VALUE, "there is no setting " + std::to_string(name));
    }
  });
}
