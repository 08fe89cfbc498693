// An object for each thread, on the heap: a library that is loaded late has little of a thread's own storage.
#pragma once

#include <new>
#include <utility>

namespace tilehost::engine {

// Made at first use, and freed when the thread ends. A static destructor that launches after that gets a new one.
template <typename T>
T& of_this_thread() {
  [[gnu::tls_model("initial-exec")]] static __thread T* object;
  if (object == nullptr) [[unlikely]] {
    struct Owner {
      ~Owner() { delete std::exchange(object, nullptr); }
    };
    thread_local const Owner owner;
    object = new T();
  }
  return *object;
}

// The calling thread's T for its latest key. A new key gets a new one.
template <typename T, typename Key>
T& of_latest(const Key& key) {
  struct Latest {
    Key key;
    T object;
  };
  Latest& latest = of_this_thread<Latest>();
  if (std::exchange(latest.key, key) != key) {
    latest.object.~T();
    new (&latest.object) T;  // Not cleared: it may be large.
  }
  return latest.object;
}

}  // namespace tilehost::engine
