/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Units, and arithmetic on integers. */
#ifndef SSDEMU_BASE_ARITHMETIC_H
#define SSDEMU_BASE_ARITHMETIC_H

#include "../model.h"
#include "inlining.h"

#define KIB (1ULL << 10)
#define MIB (1ULL << 20)
#define GIB (1ULL << 30)
#define TIB (1ULL << 40)
#define MB 1000000ULL
#define GB (1000 * MB)
#define TB (1000 * GB)
#define US 1000ULL
#define MS (1000 * US)
#define SECOND (1000 * MS)
#define DAY (86400 * SECOND)
#define YEAR (365 * DAY)
#define PERCENT SSD_MILLI

/* The unit of mapping. A flash page holds several. */
#define MAP_PAGE_SHIFT 12
#define MAP_PAGE_BYTES (1ULL << MAP_PAGE_SHIFT)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

static inline uint64_t clamp_u64(uint64_t value, uint64_t low, uint64_t high)
{
	return min_u64(max_u64(value, low), high);
}

static inline uint64_t sub_or_zero(uint64_t a, uint64_t b)
{
	return max_u64(a, b) - b;
}

static inline uint64_t div_up(uint64_t a, uint64_t b)
{
	return (a + b - 1) / b;
}

/* a * b / c, for any a, where b * c fits in 64 bits. */
static inline uint64_t mul_div(uint64_t a, uint64_t b, uint64_t c)
{
	return a / c * b + a % c * b / c;
}

static inline uint64_t share_of(uint64_t value, uint64_t share)
{
	return mul_div(value, share, SSD_100_PERCENT);
}

static inline unsigned int log2_floor(uint64_t value)
{
	return 63 - __builtin_clzll(value);
}

static inline uint64_t power_of_two_above(uint64_t value)
{
	return value <= 1 ? 1 : 2ULL << log2_floor(value - 1);
}

/* For any length, at a rate that is taken in whole MB/s. */
static inline uint64_t time_at_rate_ns(uint64_t bytes, uint64_t bytes_per_s)
{
	return mul_div(bytes, SECOND / MB, bytes_per_s / MB);
}

/* A rate as a multiplier, which keeps division off the hot paths. */
struct pace {
	uint64_t scaled_ns_per_byte;
};

#define PACE_SHIFT 24

static inline struct pace pace_of(uint64_t bytes_per_s)
{
	return (struct pace){ (SECOND << PACE_SHIFT) / bytes_per_s };
}

/* For up to 64 MiB at 1 MB/s or more. Rounds up, so a rate is never exceeded. */
static inline uint64_t pace_ns(struct pace pace, uint64_t bytes)
{
	return (bytes * pace.scaled_ns_per_byte + (1ULL << PACE_SHIFT) - 1) >> PACE_SHIFT;
}

/* Books @duration_ns of a resource that serves in order; returns when that ends. */
static inline uint64_t reserve(uint64_t *free_ns, uint64_t now_ns, uint64_t duration_ns)
{
	*free_ns = max_u64(*free_ns, now_ns) + duration_ns;
	return *free_ns;
}

/* Little-endian numbers of up to 8 bytes. Returns what follows. */
static inline unsigned char *put_le(unsigned char *at, uint64_t value, int bytes)
{
	for (; bytes--; value >>= 8)
		*at++ = value;
	return at;
}

static inline uint64_t get_le(const unsigned char *at, int bytes)
{
	uint64_t value = 0;

	while (bytes--)
		value = value << 8 | at[bytes];
	return value;
}

#endif
