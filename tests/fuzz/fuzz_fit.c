// SPDX-License-Identifier: GPL-2.0-or-later
/* fit's inputs: the JSON of fio and smartctl, then after a form feed a bandwidth log. */
#include "common/drives.h"
#include "fit/fit.h"
#include "fuzz.h"

static void try_log(struct load *load, const uint8_t *data, size_t size)
{
	FILE *file = open_bytes(data, size);
	struct ssd_error error = {};

	if (!add_log(load, "fuzz", file, &error))
		check_message(&error);
	fclose(file);
}

/* No measurement may lead to a profile that is refused. */
static void check_start(struct fit *fit)
{
	struct ssd_error error;

	if (!start_profile(fit, &error))
		fail("%s", error.text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint8_t *log = memchr(data, '\f', size) ?: data + size;
	struct ssd_error error = {};
	json_object *file = parse_documents("fuzz", (const char *)data, log - data, &error);
	static struct fit fit;

	begin_fit(&fit, "fuzz");
	if (file && read_documents(&fit, file, &error)) {
		settle_loads(&fit);
		if (owner_of_log(&fit, "cache_bw.1.log") && log < data + size)
			try_log(owner_of_log(&fit, "cache_bw.1.log"), log + 1,
				data + size - log - 1);
		check_start(&fit);
	} else {
		check_message(&error);
	}
	free_fit(&fit);
	json_object_put(file);
	return 0;
}
