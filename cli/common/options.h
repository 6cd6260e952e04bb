/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The values of command-line options. A bad one is refused. */
#ifndef CLI_COMMON_OPTIONS_H
#define CLI_COMMON_OPTIONS_H

#include <argp.h>

#include "cli.h"

#define HOST_TIME_HELP "The CPU time that a thread spends on each request (default: 3us)"

/* For a command whose only option is --json; the input is a bool. */
extern const struct argp_option json_options[];
error_t parse_json_option(int key, char *text, struct argp_state *state);

uint64_t parse_option_quantity(const char *option, enum ssd_unit unit, const char *text);
/* From 1 to @max. */
uint64_t parse_option_count(const char *option, const char *text, uint64_t max);
/* For an option that takes one of two words. */
bool is_second_of(const char *option, const char *text, const char *first, const char *second);
uint64_t parse_guest_memory(const char *text);
/* How many arguments come before "--", with the command's name. */
int count_own_arguments(int argc, char **argv);
uint64_t parse_host_time(const char *text);

#endif
