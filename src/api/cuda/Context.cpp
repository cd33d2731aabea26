#include "api/cuda/Context.h"

#include "api/cuda/Reasons.h"
#include "api/cuda/Started.h"
#include "runtime/CallListener.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <sys/syscall.h>
#include <unistd.h>

namespace picket::cudart {
namespace {

/// A thread's stack of contexts. It has no destructor, so that a static object's destructor can still use it.
struct Level {
  Context *context = nullptr;
  Level *below = nullptr;
};
thread_local Level stack;

/// The contexts that are not primary.
struct Created {
  std::mutex mutex;
  std::vector<Context *> contexts;
};

Created &created() {
  static auto *made = new Created;
  return *made;
}

std::vector<Context *> everyContext() {
  std::vector<Context *> contexts(Context::all().begin(), Context::all().end());
  std::lock_guard lock(created().mutex);
  llvm::append_range(contexts, created().contexts);
  return contexts;
}

/// The process that has used a device, if one has. A forked child has none of its threads, so it cannot
/// drain.
std::atomic<pid_t> owner = 0;

std::atomic<uint64_t> lastStreamId = 0;

/// Null unless the stream captures.
Recorder *recorderOf(Stream &stream) {
  Recorder *active = recorder;
  return active && active->records(stream) ? active : nullptr;
}

void refuseIfCapturing(Stream &stream) {
  if (Recorder *active = recorderOf(stream))
    active->record(stream, runtime::MarkerWork());
}

void abandonCapture(Stream &stream) {
  if (Recorder *active = recorder)
    active->forget(stream);
}

} // namespace

// An observer is to see a graph's branches side by side. So its queues are out of order, and every other
// command is a barrier.
Stream::Stream(Context &context, unsigned flags, bool isCommon)
    : context(context), flags(flags), isCommon(isCommon), id(++lastStreamId),
      queue(context.device,
            context.device.observer() ? runtime::QueueOrder::OutOfOrder : runtime::QueueOrder::InOrder) {}

std::span<Context *const> Context::all() {
  static const auto *contexts = [] {
    std::vector<Context *> made;
    for (runtime::Device *device : runtime::devices())
      if (device->info().kind == runtime::devices().front()->info().kind)
        made.push_back(new Context(*device, made.size()));
    // A GPU that was passed over has been named already.
    if (made.empty() && runtime::survey().passedOver.empty())
      tellReason("PICKET_DEVICE is 'cuda', and " + runtime::survey().whyNoGpu);
    owner = made.empty() ? 0 : getpid();
    isStarted = !made.empty();
    return new std::vector(std::move(made));
  }();
  require(!contexts->empty(), cudaErrorNoDevice);
  return *contexts;
}

Context &Context::at(int number) {
  require(static_cast<size_t>(number) < all().size(), cudaErrorInvalidDevice);
  return *all()[number];
}

Context &Context::create(int number) {
  runtime::Device &device = at(number).device;
  std::lock_guard lock(created().mutex);
  return *created().contexts.emplace_back(new Context(device, number));
}

Context &Context::named(const void *handle) {
  std::vector<Context *> contexts = everyContext();
  auto found = std::ranges::find(contexts, handle);
  require(found != contexts.end(), cudaErrorDeviceUninitialized);
  require(!(*found)->isDestroyed, cudaErrorContextIsDestroyed);
  return **found;
}

Context *Context::top() { return stack.context; }

Context *Context::pop() {
  Context *popped = stack.context;
  std::unique_ptr<Level> below(stack.below);
  stack = below ? *below : Level();
  return popped;
}

Context &Context::selected() {
  if (!isInDriverCall()) {
    if (!top())
      at(0).select();
    top()->servesRuntime = true;
  }
  require(top(), cudaErrorDeviceUninitialized);
  require(!top()->isDestroyed, cudaErrorContextIsDestroyed);
  return *top();
}

Context &Context::current() {
  Context &context = selected();
  context.throwIfFailed();
  return context;
}

void Context::drain() {
  if (owner != getpid())
    return;
  for (Context *context : everyContext())
    guarded([&] { context->synchronize(); });
  if (runtime::CallListener *listener = runtime::callListener)
    listener->exiting();
}

void Context::drainAtExit() {
  // An exit handler would come too late: NVIDIA's driver starts after us, and so shuts down before.
  struct Guard {
    ~Guard() {
      drain();
      noteExit();
    }
  };
  if (syscall(SYS_gettid) == getpid())
    thread_local Guard guard;
}

void Context::select() { stack.context = this; }

void Context::push() { stack = {this, stack.context ? new Level(stack) : nullptr}; }

StreamPtr Context::defaultStream() {
  std::lock_guard lock(mutex);
  if (!legacy)
    legacy = streams.emplace_back(std::make_shared<Stream>(*this, cudaStreamDefault, /*isCommon=*/true));
  return legacy;
}

StreamPtr Context::threadStream() {
  std::lock_guard lock(mutex);
  StreamPtr &own = ofThreads[std::this_thread::get_id()];
  if (!own)
    own = streams.emplace_back(std::make_shared<Stream>(*this, cudaStreamDefault));
  return own;
}

StreamPtr Context::createStream(unsigned streamFlags) {
  std::lock_guard lock(mutex);
  return streams.emplace_back(std::make_shared<Stream>(*this, streamFlags));
}

void Context::destroyStream(const StreamPtr &stream) {
  abandonCapture(*stream);
  noteFailure([&] { stream->queue.finish(); });
  std::lock_guard lock(mutex);
  std::erase(streams, stream);
}

void Context::addPredecessors(const Stream &stream, runtime::Command &command) const {
  if (stream.flags & cudaStreamNonBlocking)
    return;
  for (const StreamPtr &other : streams) {
    if ((&stream == legacy.get()) == (other == legacy) || (other->flags & cudaStreamNonBlocking) ||
        !other->last)
      continue;
    if (!other->last->isFinished())
      command.after.push_back(other->last);
    else if (stream.queue.isObserved())
      command.afterFinished.push_back(other->last);
  }
}

runtime::EventPtr Context::enqueue(Stream &stream, runtime::Command &&command, Order order) {
  if (Recorder *active = recorderOf(stream)) {
    active->record(stream, std::move(command.work));
    return nullptr;
  }
  std::unique_lock lock(mutex);
  require(std::ranges::count(streams, &stream, &StreamPtr::get), cudaErrorInvalidResourceHandle);
  runtime::noteEnqueuing(runtime::Interface::Cuda);
  if (order == Order::AsBranch)
    return stream.queue.enqueue(std::move(command));
  addPredecessors(stream, command);
  command.afterAllEarlier = command.beforeAllLater = true;
  runtime::EventPtr event = stream.last = stream.queue.enqueue(std::move(command));
  lock.unlock();
  if (waitsAfterEachCommand)
    noteFailure([&] { stream.queue.wait(*event); });
  return event;
}

runtime::EventPtr Context::mark(Stream &stream, bool timed) {
  return enqueue(stream, {.awaited = true, .timed = timed});
}

bool Context::isIdle(Stream &stream) {
  refuseIfCapturing(stream);
  std::unique_lock lock(mutex);
  runtime::Command next;
  if (&stream == legacy.get())
    addPredecessors(stream, next);
  // Those that have finished are polled too, which tells an observer that the host knows.
  std::vector<runtime::EventPtr> events = std::move(next.after);
  std::ranges::move(next.afterFinished, std::back_inserter(events));
  if (stream.last)
    events.push_back(stream.last);
  lock.unlock();
  return std::ranges::all_of(events, [](const runtime::EventPtr &event) {
    return event->poll() >= runtime::Event::Status::Complete;
  });
}

void Context::noteFailure(llvm::function_ref<void()> wait) {
  try {
    wait();
  } catch (const Error &error) {
    if (error.kind() != ErrorKind::KernelFailed)
      throw;
    cudaError_t none = cudaSuccess;
    if (failure.compare_exchange_strong(none, statusOf(error)))
      tellReason(error.what());
  }
}

void Context::wait(Stream &stream, const runtime::EventPtr &event) {
  if (!event)
    refuseIfCapturing(stream);
  noteFailure([&] {
    if (event)
      stream.queue.wait(*event);
    else
      stream.queue.throwIfFailed();
  });
  throwIfFailed();
}

void Context::synchronize(Stream &stream) { wait(stream, enqueue(stream, {})); }

void Context::synchronize() {
  std::unique_lock lock(mutex);
  llvm::SmallVector<StreamPtr, 4> snapshot(streams.begin(), streams.end());
  lock.unlock();
  for (const StreamPtr &stream : snapshot)
    noteFailure([&] { stream->queue.finish(); });
  throwIfFailed();
}

void Context::throwIfFailed() const { require(failure == cudaSuccess, failure); }

void Context::recover() {
  try {
    synchronize();
  } catch (const Refusal &) {
    failure = cudaSuccess;
  }
}

void Context::reset() {
  recover();
  std::unique_lock lock(mutex);
  std::vector<StreamPtr> dropped = std::exchange(streams, {});
  ofThreads.clear();
  legacy = nullptr;
  lock.unlock();
  for (const StreamPtr &stream : dropped)
    abandonCapture(*stream);
}

} // namespace picket::cudart

/// For a PyTorch extension, whose host reads and frees tensors as if it were working on the stream.
extern "C" void picketCudaWaitAfterEachCommand() { picket::cudart::Context::waitsAfterEachCommand = true; }
