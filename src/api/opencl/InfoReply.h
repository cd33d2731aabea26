#pragma once
#include "api/opencl/Guard.h"

#include <cstring>
#include <span>
#include <vector>

namespace picket::opencl {

/// The size and copy rules that all `clGet...Info` calls share.
class InfoReply {
public:
  InfoReply(size_t capacity, void *value, size_t *sizeOut)
      : capacity(capacity), value(value), sizeOut(sizeOut) {}

  template <class T>
  void as(std::type_identity_t<T> answer) const {
    list<T>({&answer, 1});
  }
  void flag(bool answer) const { as<cl_bool>(answer); }
  void text(const std::string &answer) const { list<char>({answer.c_str(), answer.size() + 1}); }

  template <class T>
  void handle(const T *object) const {
    as<typename T::Handle>(object ? object->handle() : nullptr);
  }

  template <class T>
  void handles(const std::vector<T *> &objects) const {
    std::vector<typename T::Handle> answers;
    answers.reserve(objects.size());
    for (const T *object : objects)
      answers.push_back(object->handle());
    list<typename T::Handle>(answers);
  }

  template <class T>
  void list(std::span<const T> answers) const {
    if (void *target = reserve(answers.size_bytes()); target && !answers.empty())
      std::memcpy(target, static_cast<const void *>(answers.data()), answers.size_bytes());
  }

  /// Answers with a size, and returns where that many bytes go: null if the caller only asked for the size.
  void *reserve(size_t bytes) const {
    require(!value || capacity >= bytes, CL_INVALID_VALUE, "the answer does not fit");
    if (sizeOut)
      *sizeOut = bytes;
    return value;
  }

  [[noreturn]] static void unknown(cl_uint name) {
    throw ApiError(CL_INVALID_VALUE, "there is no query " + std::to_string(name));
  }

private:
  size_t capacity;
  void *value;
  size_t *sizeOut;
};

} // namespace picket::opencl
