/* The bounds-checked memory and string calls that Ascend host code uses. */
#pragma once

#include <stddef.h>
#include <string.h>

typedef int errno_t;
enum { EOK = 0, TILEHOST_SECUREC_INVALID = 22, TILEHOST_SECUREC_RANGE = 34 };

static inline errno_t memmove_s(void* to, size_t room, const void* from, size_t bytes) {
  if (!to || !from) return TILEHOST_SECUREC_INVALID;
  if (bytes > room) return TILEHOST_SECUREC_RANGE;
  memmove(to, from, bytes);
  return EOK;
}

static inline errno_t memcpy_s(void* to, size_t room, const void* from, size_t bytes) {
  return memmove_s(to, room, from, bytes);
}

static inline errno_t memset_s(void* to, size_t room, int value, size_t bytes) {
  if (!to) return TILEHOST_SECUREC_INVALID;
  memset(to, value, bytes < room ? bytes : room);
  return bytes > room ? TILEHOST_SECUREC_RANGE : EOK;
}

static inline errno_t strncpy_s(char* to, size_t room, const char* from, size_t most) {
  if (!to || !from || room == 0) return TILEHOST_SECUREC_INVALID;
  const size_t length = strnlen(from, most);
  const errno_t status = memmove_s(to, room - 1, from, length);
  to[status == EOK ? length : 0] = '\0';
  return status;
}
