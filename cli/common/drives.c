// SPDX-License-Identifier: GPL-2.0-or-later
#include "drives.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "files.h"

#define OPTION_SET 0x1000

/* All but the first are short for --set with the key of the same name. */
static const struct argp_option options[] = {
	{ "set", OPTION_SET, "KEY=VALUE", 0,
	  "Override a key of the profile; may be repeated. Where a command takes several drives, "
	  "2:KEY=VALUE sets it for the second alone. The other options of this group take such a "
	  "prefix too",
	  0 },
	{ "state", OPTION_SET + 1, "STATE", 0,
	  "Start fresh (the default), full, steady, or from a saved state's file", 0 },
	{ "fill", OPTION_SET + 2, "PERCENT", 0, "Start with this share of the drive in use", 0 },
	{ "wear", OPTION_SET + 3, "PERCENT", 0, "Start with this share of the endurance used", 0 },
	{ "size", OPTION_SET + 4, "SIZE", 0, "Shrink the drive, with its cache and spare area", 0 },
	{ "seed", OPTION_SET + 5, "NUMBER", 0, "The seed of all that is random", 0 },
	{}
};

struct override split_assignment(char *text)
{
	char *equals = strchr(text, '=');

	if (!equals)
		refuse("--set takes KEY=VALUE, not '%s'", text);
	*equals = '\0';
	return (struct override){ ssd_strip(text), ssd_strip(equals + 1) };
}

void add_override(struct drive_arguments *arguments, const char *key, const char *value)
{
	arguments->overrides = g_renew(struct override, arguments->overrides,
				       arguments->override_count + 1);
	arguments->overrides[arguments->override_count++] = (struct override){ key, value };
}

/* An absolute path, which a guest can use too. */
static const char *state_or_path(const char *text)
{
	const struct ssd_key *key = ssd_find_key("state");

	for (size_t i = 0; key->choice_at(i); i++)
		if (!strcasecmp(text, key->choice_at(i)))
			return text;
	return realpath(text, NULL) ?: text;
}

/* Of the "2:" that aims an override at one drive; 0 if @text has no such prefix. */
static int aim_length(const char *text)
{
	int digits = (int)strspn(text, "0123456789");

	return digits && text[digits] == ':' ? digits + 1 : 0;
}

/* The prefix goes to the key, so that a command which takes one drive finds that unknown. */
static void add_short_override(struct drive_arguments *arguments, const char *name,
			       const char *text)
{
	bool is_state = !strcmp(name, "state");
	int length = is_state && !access(text, F_OK) ? 0 : aim_length(text);
	g_autofree char *key = g_strdup_printf("%.*s%s", length, text, name);

	add_override(arguments, g_intern_string(key),
		     is_state ? state_or_path(text + length) : text + length);
}

static bool is_aimed_at(const char *key, size_t index, size_t count)
{
	uint64_t number = strtoull(key, NULL, 10);

	if (number < 1 || number > count)
		refuse("'%s' aims at no drive: they are numbered from 1 to %zu", key, count);
	return number == index + 1;
}

struct drive_arguments overrides_for(const struct drive_arguments *arguments, size_t index,
				     size_t count)
{
	struct drive_arguments own = {};

	for (size_t i = 0; i < arguments->override_count; i++)
		if (!aim_length(arguments->overrides[i].key))
			add_override(&own, arguments->overrides[i].key,
				     arguments->overrides[i].value);
	for (size_t i = 0; i < arguments->override_count; i++) {
		const char *key = arguments->overrides[i].key;

		if (aim_length(key) && is_aimed_at(key, index, count))
			add_override(&own, key + aim_length(key), arguments->overrides[i].value);
	}
	return own;
}

void name_after_overrides(struct ssd_profile *profile, const struct drive_arguments *arguments,
			  size_t index, size_t count)
{
	for (size_t i = 0; i < arguments->override_count; i++) {
		const struct override *override = &arguments->overrides[i];
		int length = aim_length(override->key);
		g_autofree char *suffix = g_strconcat(":", override->key + length, "=",
						      override->value, NULL);

		if (length && is_aimed_at(override->key, index, count) &&
		    g_strlcat(profile->name, suffix, sizeof(profile->name)) >=
			    sizeof(profile->name))
			refuse("the drive's name is too long with its own options; write a profile with 'base'");
	}
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct drive_arguments *arguments = state->input;

	if (key == ARGP_KEY_ARGS) {
		arguments->operands = state->argv + state->next;
		arguments->operand_count = state->argc - state->next;
	} else if (key == OPTION_SET) {
		struct override override = split_assignment(text);

		add_override(arguments, override.key, override.value);
	} else if (key > OPTION_SET && key < OPTION_SET + (int)ARRAY_SIZE(options) - 1) {
		add_short_override(arguments, options[key - OPTION_SET].name, text);
	} else {
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

const struct argp drive_argp = { .options = options, .parser = parse_option };

const struct argp_child drive_argp_children[] = { DRIVE_ARGP_CHILD, {} };

/* @context is a list of what to free afterwards. */
static bool read_base(void *context, const char *from, const char *path, struct ssd_text *base,
		      struct ssd_error *error)
{
	char *whole = path_beside(from, path), *text;

	g_ptr_array_add(context, whole);
	if (access(whole, R_OK))
		return set_error(error, "%s: %s", whole, strerror(errno));
	text = read_file(whole, SSD_PROFILE_MAX_BYTES, "a profile", &base->size);
	g_ptr_array_add(context, text);
	base->name = whole;
	base->data = text;
	return true;
}

static bool read_profile(struct ssd_profile *profile, const char *drive, struct ssd_error *error)
{
	struct ssd_text file = { drive };
	g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
	char *text;

	if (!ssd_is_path(drive)) {
		if (ssd_profile_load(profile, drive, error))
			return true;
		if (access(drive, F_OK) && strcmp(drive, "-") != 0)
			return false;
	}
	text = read_file(drive, SSD_PROFILE_MAX_BYTES, "a profile", &file.size);
	g_ptr_array_add(texts, text);
	file.data = text;
	return ssd_profile_parse_with(profile, &file, &(struct ssd_base_reader){ read_base, texts },
				      error);
}

struct ssd_profile *load_profile(const char *drive, const struct drive_arguments *arguments)
{
	struct ssd_profile *profile = g_new0(struct ssd_profile, 1);
	struct ssd_error error;
	bool good = read_profile(profile, drive, &error);

	for (size_t i = 0; good && arguments && i < arguments->override_count; i++)
		good = ssd_profile_set(profile, arguments->overrides[i].key,
				       arguments->overrides[i].value, &error);
	if (!good || !ssd_profile_finish(profile, &error))
		refuse("%s", error.text);
	for (size_t i = 0; ssd_profile_warning(profile, i, &error); i++)
		note("warning: %s", error.text);
	return profile;
}

static void restore_drive(struct ssd_drive *drive, const char *path)
{
	struct ssd_error error;
	size_t size;
	g_autofree char *state = read_file(path, SSD_STATE_MAX_BYTES, "a saved state", &size);

	if (!ssd_drive_restore(drive, state, size, &error))
		refuse("%s", error.text);
}

struct ssd_drive *make_aged_drive(const struct ssd_profile *profile)
{
	struct ssd_drive *drive = ssd_drive_init(allocate(ssd_drive_size(profile), 1), profile);

	if (*profile->settings.state_file)
		restore_drive(drive, profile->settings.state_file);
	else
		while (!ssd_drive_prepare(drive))
			;
	return drive;
}

struct ssd_drive *create_drive(const struct ssd_profile *profile)
{
	struct ssd_drive *drive = make_aged_drive(profile);

	ssd_drive_start(drive, 0);
	return drive;
}

void save_drive(const struct ssd_drive *drive, const char *path)
{
	size_t size = ssd_state_size(drive);
	void *state;

	if (size > SSD_STATE_MAX_BYTES)
		fail("%s: the state would be over 1 GiB; use a larger sampling", path);
	state = allocate(size, 1);
	ssd_save_state(drive, state);
	replace_file(path, state, size);
	free(state);
}
