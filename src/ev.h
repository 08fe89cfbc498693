/* Runs config blocks of SiMa's EV tensor ABI, whose structs are in <EvTensorAbi.h>. C99 or C++; link -ltilehost. */
#ifndef TILEHOST_EV_H
#define TILEHOST_EV_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The `size` bytes at `data` are what a config calls address `addr` onwards. */
struct tilehost_ev_region {
  uint64_t addr;
  void* data;
  size_t size;
};

enum tilehost_ev_status {
  TILEHOST_EV_OK = 0,
  TILEHOST_EV_REFUSED = 1,     /* Nothing was written. */
  TILEHOST_EV_NO_RESOURCES = 2 /* Out of memory or threads. */
};

/* For saturate_mode. The ABI publishes no values; ours keep clear of the small ones that it may define. */
enum tilehost_ev_saturate_mode {
  TILEHOST_EV_SATURATE_CLAMP = 0,
  TILEHOST_EV_SATURATE_SYMMETRIC = 256, /* -127 to 127 for INT8. */
  TILEHOST_EV_SATURATE_WRAP = 257       /* Keeps the low bits. */
};

/* For physical.tiled.flags: how a tile stores its channels. */
enum tilehost_ev_channel_storage {
  TILEHOST_EV_TILED_COMPACT = 0,
  TILEHOST_EV_TILED_PADDED_C16 = 2, /* Each pixel's channels are padded to a multiple of 16. */
  TILEHOST_EV_TILED_CBLOCK16 = 4    /* Blocks of 16 channels, each holding every pixel. */
};

/* Checks the whole config, then runs it. `size` is the size of its struct. Returns a tilehost_ev_status. Any thread
   may call it. */
int tilehost_ev_run(const void* config, size_t size, const struct tilehost_ev_region* regions, size_t count);

/* Why this thread's last run failed, starting with the field at fault; "" if it did not. Valid until its next run. */
const char* tilehost_ev_error(void);

#ifdef __cplusplus
}
#endif

#endif
