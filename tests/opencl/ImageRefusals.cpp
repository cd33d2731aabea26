#include "Images.h"

namespace picket::test {
namespace {

class WrongImages : public Images {
protected:
  WrongImages() {
    auto listen = [](const char *text, const void *, size_t, void *heard) {
      *static_cast<std::string *>(heard) = text;
    };
    context = keep(clCreateContext(nullptr, 1, &device, listen, &explanation, &status), clReleaseContext);
    queue = makeQueue(device, 0);
  }

  cl_int make(const cl_image_desc &description, cl_image_format format = integers, cl_mem_flags flags = 0,
              void *host = nullptr) {
    if (cl_mem made = clCreateImage(context, flags, &format, &description, host, &status))
      keep(made, clReleaseMemObject);
    return status;
  }

  void expect(cl_int got, cl_int expected, const char *words) {
    EXPECT_EQ(got, expected) << words;
    EXPECT_THAT(std::exchange(explanation, ""), testing::HasSubstr(words));
  }

  std::string explanation;
  std::array<int, 64> host{};
};

TEST_F(WrongImages, a_wrong_format_is_explained) {
  constexpr cl_int invalid = CL_INVALID_IMAGE_FORMAT_DESCRIPTOR;
  expect(make(plane(2, 2), {CL_FLOAT, CL_RGBA}), invalid, "the order comes first");
  expect(make(plane(2, 2), {CL_RGBA, 7}), invalid, "0x7 is no channel type");
  expect(make(plane(2, 2), {CL_RGB, CL_FLOAT}), invalid, "use CL_RGBA for CL_FLOAT");
  expect(make(plane(2, 2), {CL_R, CL_UNORM_SHORT_565}), invalid, "not with CL_R");
  expect(make(plane(2, 2), {CL_sRGBA, CL_FLOAT}), CL_IMAGE_FORMAT_NOT_SUPPORTED,
         "clCreateImage returns -10: Picket has CL_sRGBA with CL_UNORM_INT8, but not with CL_FLOAT");
  expect(make(describe(CL_MEM_OBJECT_IMAGE3D, {2, 2, 2}), {CL_DEPTH, CL_FLOAT}),
         CL_IMAGE_FORMAT_NOT_SUPPORTED, "only 2-D images");
}

TEST_F(WrongImages, a_wrong_size_or_pitch_is_explained) {
  constexpr cl_int invalid = CL_INVALID_IMAGE_DESCRIPTOR;
  auto withHost = [&](const cl_image_desc &description) {
    return make(description, integers, CL_MEM_COPY_HOST_PTR, host.data());
  };
  expect(make(plane(2, 0)), CL_INVALID_IMAGE_SIZE, "height is 0");
  expect(make(plane(ask<size_t>(clGetDeviceInfo, device, CL_DEVICE_IMAGE2D_MAX_WIDTH) + 1, 1)),
         CL_INVALID_IMAGE_SIZE, "width is");
  expect(make(describe(CL_MEM_OBJECT_BUFFER, {2, 2, 2})), invalid, "no type of image");
  expect(make(plane(2, 2, 8)), invalid, "must be 0 when there is no host pointer");
  expect(withHost(plane(4, 2, 4)), invalid, "the row pitch is 4 bytes, but a row of 4 texels takes 16");
  expect(withHost(plane(2, 2, 9)), invalid, "no multiple of a texel's 4");
  expect(withHost(plane(2, 8, size_t{1} << 62)), invalid, "larger than any memory");
  cl_image_desc volume = describe(CL_MEM_OBJECT_IMAGE3D, {2, 2, 2});
  volume.image_slice_pitch = 8;
  expect(withHost(volume), invalid, "a slice of 2 rows takes 16");
  expect(make(plane(2, 2), integers, CL_MEM_USE_HOST_PTR), CL_INVALID_HOST_PTR, "disagree");
  expect(make(describe(CL_MEM_OBJECT_IMAGE3D, {4096, 4096, 4096}), {CL_RGBA, CL_FLOAT}),
         CL_MEM_OBJECT_ALLOCATION_FAILURE, "4096x4096x4096 image3d_t");
}

TEST_F(WrongImages, an_image_must_fit_the_object_that_it_lies_in) {
  cl_mem buffer = upload(counting(8), CL_MEM_READ_ONLY), other = image(plane(2, 2));
  expect(make(describe(CL_MEM_OBJECT_IMAGE1D_BUFFER, {2, 1, 1})), CL_INVALID_IMAGE_DESCRIPTOR,
         "needs a buffer");
  expect(make(plane(3, 3, 0, buffer)), CL_INVALID_IMAGE_SIZE, "takes 36 bytes, but its buffer has 32");
  expect(make(plane(2, 2, 10, buffer)), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "no multiple");
  expect(make(plane(2, 2, 0, buffer), integers, CL_MEM_READ_WRITE), CL_INVALID_VALUE, "cannot allow more");
  expect(make(plane(1, 2, 0, other)), CL_INVALID_IMAGE_DESCRIPTOR, "cannot lie in a 2x2 image2d_t");
  expect(make(plane(2, 2, 0, other), {CL_R, CL_FLOAT}), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
         "(CL_R, CL_SIGNED_INT32)");
}

TEST_F(WrongImages, a_wrong_command_is_explained) {
  cl_mem flat = image(plane(4, 3), CL_MEM_HOST_READ_ONLY), buffer = upload(counting(8));
  Triple two{2, 2, 1}, all{4, 3, 1};
  auto readWith = [&](size_t rowPitch, size_t slicePitch) {
    return clEnqueueReadImage(queue, flat, CL_TRUE, corner.data(), two.data(), rowPitch, slicePitch,
                              host.data(), 0, nullptr, nullptr);
  };
  expect(fill(flat, 0, two, {0, 2, 0}), CL_INVALID_VALUE,
         "leaves the 4x3 image2d_t: origin[1] is 2 and region[1] is 2");
  expect(fill(flat, 0, two, {SIZE_MAX, 0, 0}), CL_INVALID_VALUE, "leaves");
  expect(fill(flat, 0, two, {0, 0, 1}), CL_INVALID_VALUE, "origin[2] must be 0");
  expect(fill(flat, 0, {2, 2, 0}), CL_INVALID_VALUE, "empty");
  expect(readWith(4, 0), CL_INVALID_VALUE, "a row of the region takes 8");
  expect(readWith(0, 16), CL_INVALID_VALUE, "the slice pitch must be 0");
  expect(copy(flat, flat, corner, {1, 1, 0}, two), CL_MEM_COPY_OVERLAP, "overlap");
  expect(copy(flat, image(plane(4, 3), 0, nullptr, {CL_R, CL_FLOAT}), corner, corner, two),
         CL_IMAGE_FORMAT_MISMATCH, "the target's is (CL_R, CL_FLOAT)");
  EXPECT_EQ(map(flat, CL_MAP_WRITE, all), nullptr);
  expect(status, CL_INVALID_OPERATION, "do not let the host write");
  expect(fill(buffer, 0, two), CL_INVALID_MEM_OBJECT, "a buffer is given for an image");
  expect(clEnqueueReadBuffer(queue, flat, CL_TRUE, 0, 4, host.data(), 0, nullptr, nullptr),
         CL_INVALID_MEM_OBJECT, "an image is given for a buffer");
  expect(clEnqueueCopyImageToBuffer(queue, flat, buffer, corner.data(), all.data(), 0, 0, nullptr, nullptr),
         CL_INVALID_VALUE, "leaves the buffer");
  takeFindings(); // The checker reports a transfer that leaves its buffer.
}

TEST_F(WrongImages, a_wrong_sampler_is_explained) {
  EXPECT_EQ(clCreateSampler(context, CL_FALSE, CL_FILTER_LINEAR, CL_FILTER_LINEAR, &status), nullptr);
  expect(status, CL_INVALID_VALUE, "none of the CL_ADDRESS_ modes");
  const cl_sampler_properties twice[] = {CL_SAMPLER_NORMALIZED_COORDS, 0, CL_SAMPLER_NORMALIZED_COORDS, 0, 0};
  EXPECT_EQ(clCreateSamplerWithProperties(context, twice, &status), nullptr);
  expect(status, CL_INVALID_VALUE, "twice");
}

TEST_F(WrongImages, a_wrong_argument_is_explained) {
  cl_kernel kernel =
      build("kernel void k(image2d_t in, write_only image2d_t out, sampler_t how, global int *p) {}");
  auto set = [&](cl_uint index, const void *handle) {
    return clSetKernelArg(kernel, index, sizeof handle, static_cast<const void *>(&handle));
  };
  cl_mem flat = image(plane(2, 2), CL_MEM_READ_ONLY);
  expect(set(0, nullptr), CL_INVALID_MEM_OBJECT, "the value for 'in' is not an image");
  expect(set(0, upload({0})), CL_INVALID_MEM_OBJECT, "a buffer is given for an image");
  expect(set(0, counted(CL_MEM_OBJECT_IMAGE3D, {2, 2, 2})), CL_INVALID_ARG_VALUE,
         "'in' is an image2d_t, but its value is a 2x2x2 image3d_t");
  expect(set(0, image(plane(2, 2), CL_MEM_WRITE_ONLY)), CL_INVALID_ARG_VALUE, "CL_MEM_WRITE_ONLY");
  expect(set(1, flat), CL_INVALID_ARG_VALUE, "'out' is write_only, but the image is CL_MEM_READ_ONLY");
  expect(set(2, flat), CL_INVALID_SAMPLER, "not a sampler");
  expect(clSetKernelArg(kernel, 2, sizeof(cl_sampler), nullptr), CL_INVALID_SAMPLER, "not a sampler");
  expect(set(3, flat), CL_INVALID_MEM_OBJECT, "an image is given for a buffer");

  cl_image_desc description = plane(2, 2);
  cl_mem released = clCreateImage(context, 0, &integers, &description, nullptr, &status);
  setArguments(kernel, flat, released, sampler(CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST), upload({0}));
  EXPECT_CL(clReleaseMemObject(released));
  expect(launch(kernel, 1), CL_INVALID_KERNEL_ARGS, "argument 1 ('out') must be set to an image");
  takeFindings(); // And a launch that is refused.
}

} // namespace
} // namespace picket::test
