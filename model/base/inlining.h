/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Most steps on a command's way are so short that a call would cost as much as their work.
 * But one function that holds all of them runs out of registers. So each frequent event is one
 * flattened function, and what only some commands need is kept out of it.
 */
#ifndef SSDEMU_BASE_INLINING_H
#define SSDEMU_BASE_INLINING_H

/* All that it calls is inlined into it, but for what is FLATTENED or OUT_OF_LINE itself. */
#define FLATTENED __attribute__((__flatten__, __noinline__))
#define OUT_OF_LINE __attribute__((__noinline__))
/* For a function with several callers, which the compiler would not inline by itself. */
#define ALWAYS_INLINE inline __attribute__((__always_inline__))

#endif
