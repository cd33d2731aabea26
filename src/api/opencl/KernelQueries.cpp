#include "api/opencl/InfoReply.h"
#include "api/opencl/Kernel.h"
#include "runtime/Inspection.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <numeric>

namespace picket::opencl {
namespace {

// Queries for python/picket/_opencl.py alone. They lie far beyond the numbers that Khronos hands out.
constexpr cl_kernel_info kernelSourceName = 0x504B0001;
constexpr cl_kernel_arg_info argumentBaseTypeName = 0x504B0002;

cl_kernel_arg_address_qualifier addressQualifier(const ir::Parameter &parameter) {
  switch (parameter.kind) {
  case ir::ParameterKind::GlobalPointer: return CL_KERNEL_ARG_ADDRESS_GLOBAL;
  case ir::ParameterKind::ConstantPointer: return CL_KERNEL_ARG_ADDRESS_CONSTANT;
  case ir::ParameterKind::LocalPointer: return CL_KERNEL_ARG_ADDRESS_LOCAL;
  case ir::ParameterKind::Value: break;
  }
  return ir::asImage(parameter) ? CL_KERNEL_ARG_ADDRESS_GLOBAL : CL_KERNEL_ARG_ADDRESS_PRIVATE;
}

cl_kernel_arg_access_qualifier accessQualifier(const ir::Parameter &parameter) {
  std::optional<ir::ImageParameter> image = ir::asImage(parameter);
  if (!image)
    return CL_KERNEL_ARG_ACCESS_NONE;
  return image->access == ir::ImageAccess::ReadOnly    ? CL_KERNEL_ARG_ACCESS_READ_ONLY
         : image->access == ir::ImageAccess::WriteOnly ? CL_KERNEL_ARG_ACCESS_WRITE_ONLY
                                                       : CL_KERNEL_ARG_ACCESS_READ_WRITE;
}

cl_kernel_arg_type_qualifier typeQualifiers(const ir::Parameter &parameter) {
  cl_kernel_arg_type_qualifier qualifiers = CL_KERNEL_ARG_TYPE_NONE;
  for (llvm::StringRef word : llvm::split(parameter.qualifiers, ' '))
    qualifiers |= llvm::StringSwitch<cl_kernel_arg_type_qualifier>(word)
                      .Case("const", CL_KERNEL_ARG_TYPE_CONST)
                      .Case("restrict", CL_KERNEL_ARG_TYPE_RESTRICT)
                      .Case("volatile", CL_KERNEL_ARG_TYPE_VOLATILE)
                      .Default(0);
  return qualifiers;
}

size_t groupItems(const void *sizes, size_t bytes) {
  size_t dimensions = bytes / sizeof(size_t);
  require(sizes && bytes % sizeof(size_t) == 0 && dimensions >= 1 && dimensions <= 3, CL_INVALID_VALUE,
          "the query takes a group size of 1 to 3 dimensions");
  const auto *first = static_cast<const size_t *>(sizes);
  return std::accumulate(first, first + dimensions, size_t{1}, std::multiplies());
}

/// All zero if no group has that many sub-groups.
ir::Size3 groupWithSubGroups(const runtime::Kernel &kernel, size_t count) {
  const runtime::KernelInfo &info = kernel.info();
  if (const std::optional<ir::Size3> &required = kernel.signature->requiredGroupSize)
    return llvm::divideCeil(ir::volume(*required), info.subGroupSize) == count ? *required : ir::Size3{};
  if (count == 0 || count > info.maxGroupSize / info.subGroupSize)
    return {};
  return {count * info.subGroupSize, 1, 1};
}

} // namespace
} // namespace picket::opencl

using namespace picket;
using namespace picket::opencl;

cl_int clGetKernelInfo(cl_kernel handle, cl_kernel_info name, size_t size, void *value, size_t *sizeOut) {
  return guarded([&] {
    const Kernel &kernel = checked<Kernel>(handle);
    InfoReply reply(size, value, sizeOut);
    switch (name) {
    case CL_KERNEL_FUNCTION_NAME: return reply.text(kernel.signature().name);
    case kernelSourceName: return reply.text(kernel.signature().sourceName);
    case CL_KERNEL_NUM_ARGS: return reply.as<cl_uint>(kernel.signature().parameters.size());
    case CL_KERNEL_REFERENCE_COUNT: return reply.as<cl_uint>(kernel.referenceCount());
    case CL_KERNEL_CONTEXT: return reply.handle(kernel.context.get());
    case CL_KERNEL_PROGRAM: return reply.handle(kernel.program.get());
    case CL_KERNEL_ATTRIBUTES:
      return reply.text(runtime::kernelAttributes(kernel.module(), kernel.signature()));
    default: InfoReply::unknown(name);
    }
  });
}

cl_int clGetKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info name, size_t size, void *value,
                          size_t *sizeOut) {
  return guarded([&] {
    const ir::Parameter &parameter = checked<Kernel>(handle).parameter(index);
    require(!parameter.typeName.empty(), CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
            "the module does not name its types");
    InfoReply reply(size, value, sizeOut);
    switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return reply.as<cl_uint>(addressQualifier(parameter));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER: return reply.as<cl_uint>(accessQualifier(parameter));
    case CL_KERNEL_ARG_TYPE_NAME: return reply.text(parameter.typeName);
    case argumentBaseTypeName: return reply.text(parameter.baseTypeName);
    case CL_KERNEL_ARG_TYPE_QUALIFIER: return reply.as<cl_bitfield>(typeQualifiers(parameter));
    case CL_KERNEL_ARG_NAME: return reply.text(parameter.name);
    default: InfoReply::unknown(name);
    }
  });
}

cl_int clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info name,
                                size_t size, void *value, size_t *sizeOut) {
  return guarded([&] {
    const Kernel &kernel = checked<Kernel>(handle);
    const runtime::Kernel &code = kernel.on(device);
    InfoReply reply(size, value, sizeOut);
    switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE: return reply.as<size_t>(code.info().maxGroupSize);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
      return reply.list<size_t>(code.signature->requiredGroupSize.value_or(ir::Size3{}));
    case CL_KERNEL_LOCAL_MEM_SIZE:
      return reply.as<cl_ulong>(runtime::localBytes(code, kernel.currentArguments()));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return reply.as<size_t>(code.info().subGroupSize);
    case CL_KERNEL_PRIVATE_MEM_SIZE:
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL: return reply.as<cl_ulong>(code.info().privateBytes);
    default: InfoReply::unknown(name);
    }
  });
}

cl_int clGetKernelSubGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_sub_group_info name,
                               size_t inputSize, const void *input, size_t size, void *value,
                               size_t *sizeOut) {
  return guarded([&] {
    const runtime::Kernel &code = checked<Kernel>(handle).on(device);
    size_t lanes = code.info().subGroupSize;
    InfoReply reply(size, value, sizeOut);
    switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
      groupItems(input, inputSize);
      return reply.as<size_t>(lanes);
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
      return reply.as<size_t>(llvm::divideCeil(groupItems(input, inputSize), lanes));
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: {
      require(input && inputSize == sizeof(size_t), CL_INVALID_VALUE,
              "the query takes a number of sub-groups");
      ir::Size3 group = groupWithSubGroups(code, *static_cast<const size_t *>(input));
      size_t dimensions = value ? std::clamp<size_t>(size / sizeof(size_t), 1, 3) : 3;
      return reply.list<size_t>({group.data(), dimensions});
    }
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
      return reply.as<size_t>(llvm::divideCeil(code.info().maxGroupSize, lanes));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS: return reply.as<size_t>(0);
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
      return reply.as<size_t>(code.signature->requiredSubGroupSize.value_or(0));
    default: InfoReply::unknown(name);
    }
  });
}

cl_int clGetKernelSubGroupInfoKHR(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info name,
                                  size_t inputSize, const void *input, size_t size, void *value,
                                  size_t *sizeOut) {
  return clGetKernelSubGroupInfo(kernel, device, name, inputSize, input, size, value, sizeOut);
}
