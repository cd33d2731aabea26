#pragma once
#include "api/opencl/Context.h"
#include "runtime/Queue.h"

namespace picket::opencl {

class Queue : public Object<Queue, cl_command_queue, CL_INVALID_COMMAND_QUEUE> {
public:
  static constexpr cl_command_queue_properties supportedFlags =
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

  Queue(Context &context, Device &device, cl_command_queue_properties flags,
        std::vector<cl_queue_properties> properties);

  bool profiles() const { return flags & CL_QUEUE_PROFILING_ENABLE; }

  const std::shared_ptr<Context> context;
  Device &device;
  const cl_command_queue_properties flags;
  const std::vector<cl_queue_properties> properties;
  runtime::Queue commands;
};

/// A command on its way into a queue: the part that all `clEnqueue...` calls share.
class Submission {
public:
  Submission(cl_command_queue queue, cl_uint waitCount, const cl_event *waitList, cl_event *eventOut);

  /// An object that the command uses, which must be of the queue's context.
  template <class T>
  T &operand(typename T::Handle handle, cl_int status = T::invalidStatus) const {
    T &object = checked<T>(handle, status);
    require(object.context == queue.context, CL_INVALID_CONTEXT,
            "an object and the queue have different contexts");
    return object;
  }

  void submit(cl_command_type type, runtime::Work work, bool blocking = false);

  Queue &queue;
  runtime::Command command;

private:
  cl_event *eventOut;
};

} // namespace picket::opencl
