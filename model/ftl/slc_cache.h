/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The SLC cache: filled by the host, counted in exact bytes, and folded when idle. */
#ifndef SSDEMU_FTL_SLC_CACHE_H
#define SSDEMU_FTL_SLC_CACHE_H

#include "ftl.h"

struct slc_cache {
	const struct ssd_settings *settings;
	uint64_t used_bytes, size_bytes;
	uint64_t entered_bytes; /* ever; the latest used_bytes of them are still cached */
	bool exhausted;
};

enum destination { TO_CACHE, TO_FLASH, FOLD_FIRST };

void ssd_slc_resize(struct slc_cache *slc, const struct ftl *ftl);
enum destination ssd_slc_place_page(struct slc_cache *slc);
void ssd_slc_fill(struct slc_cache *slc, uint64_t bytes);
uint64_t ssd_slc_fold_page(struct slc_cache *slc);

#endif
